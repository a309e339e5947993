"""Makes small EPUB and PDF files."""

import io
import zipfile


def epub(*chapters, title="A Book", author="", extra=None):
    """Each chapter is a body's markup. Their names sort against their order."""
    names = [f"text/part {len(chapters) - n}.xhtml" for n in range(len(chapters))]
    items = [f'<item id="c{n}" href="{x.replace(" ", "%20")}"/>' for n, x in enumerate(names)]
    spine = [f'<itemref idref="c{n}"/>' for n in range(len(names))]
    files = {
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": '<container xmlns="urn:oasis:names:tc:opendocument:xmlns:'
        'container"><rootfiles><rootfile full-path="OPS/book.opf"/></rootfiles></container>',
        "OPS/book.opf": '<package xmlns="http://www.idpf.org/2007/opf"><metadata xmlns:dc='
        f'"http://purl.org/dc/elements/1.1/"><dc:title>{title}</dc:title><dc:creator>{author}'
        f"</dc:creator></metadata><manifest>{''.join(reversed(items))}</manifest>"
        f"<spine>{''.join(spine)}</spine></package>",
        **{
            f"OPS/{name}": '<?xml version="1.0" encoding="utf-8"?><html xmlns="http://www.w3.org/'
            f'1999/xhtml"><head><title/></head><body>{body}</body></html>'
            for name, body in sorted(zip(names, chapters, strict=True))
        },
        **(extra or {}),
    }
    with zipfile.ZipFile(made := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return made.getvalue()


def pdf(*pages, locked=False):
    """Each page is lines of Latin-1 text with no brackets. No password opens a `locked` one."""
    kids = " ".join(f"{4 + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>",
    ]
    for page in pages:
        lines = "".join(f"({line}) ' " for line in page.splitlines())
        drawn = f"BT /F 10 Tf 12 TL 50 760 Td {lines}ET"
        objects += [
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents {len(objects) + 2} 0 R"
            " /Resources << /Font << /F 3 0 R >> >> >>",
            f"<< /Length {len(drawn)} >>\nstream\n{drawn}\nendstream",
        ]
    body, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for n, one in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{n} 0 obj\n{one}\nendobj\n"
    lock = f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{'1' * 64}> /U <{'2' * 64}> >>"
    trailer = f"trailer\n<< /Size {len(objects) + 1} /Root 1 0 R {lock * locked} >>"
    return f"{body}{table}{trailer}\nstartxref\n{len(body)}\n%%EOF\n".encode("latin-1")
