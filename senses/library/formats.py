"""Reads a file of text, Markdown, HTML, EPUB or PDF as a title, an author and plain text."""

import posixpath
import re
import unicodedata
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from ajar.house.decoding import decoded
from ajar.house.errors import AjarError
from ajar.house.text import one_line, storable
from ajar.senses import markup

MOST_TEXT = 20_000_000
"""Bytes of a text file, and characters of any book."""
MOST_PACKED = 300_000_000
"""Bytes of an EPUB or a PDF, which are mostly pictures."""
_TOO_LONG = f"It has over {MOST_TEXT // 1_000_000} MB of text. Split it into several files."
_LETTERS_A_PAGE = 25
"""A scan with a stamp or a number on each page has fewer."""
_UNSEEN = re.compile(
    "\x1b\\[[0-9;]*m|[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u202a-\u202e\u2066-\u2069\ufeff\ufffe]"
)
_GUTENBERG = re.compile(r"^\*\*\* ?(?:START|END) OF TH\w+ PROJECT GUTENBERG[^*]*\*\*\*", re.M)


@dataclass(frozen=True)
class Work:
    text: str
    title: str = ""
    author: str = ""


def read(file: Path) -> Work:
    """Raises an `AjarError` that says why a file cannot be read."""
    if (reader := READERS.get(file.suffix.lower())) is None:
        raise AjarError("It is not a .txt, .md, .html, .epub or .pdf file.")
    try:
        if file.stat().st_size > MOST_PACKED:
            raise AjarError(f"It is over the limit of {MOST_PACKED // 1_000_000} MB.")
        work = reader(file)
    except AjarError:
        raise
    except Exception as error:  # each parser has errors of its own
        cause = getattr(error, "strerror", None) or "it is damaged, or not what its name says"
        raise AjarError(f"It cannot be read: {cause}.") from None
    text = unicodedata.normalize("NFC", _UNSEEN.sub("", storable(work.text)))
    text = "\n".join(" ".join(line.split()) for line in text.splitlines())
    if len(parts := _GUTENBERG.split(text)) == 3:
        text = parts[1]  # without the licence on either side
    if not (text := re.sub(r"\n{3,}", "\n\n", text).strip()):
        raise AjarError("It holds no text.")
    title = one_line(work.title, 80) or one_line(storable(file.stem).replace("_", " "), 80)
    return Work(text, unicodedata.normalize("NFC", title), one_line(work.author, 40))


def _bytes(file: Path) -> bytes:
    if file.stat().st_size > MOST_TEXT:
        raise AjarError(_TOO_LONG)
    return file.read_bytes()


def _text(file: Path) -> Work:
    data = _bytes(file)
    if not data.startswith((b"\xff\xfe", b"\xfe\xff")) and data.count(0) <= 1 + len(data) // 1000:
        data = data.replace(b"\0", b"")  # a stray one does not make a book binary
    if (text := decoded(data)) is None:
        raise AjarError("It is not text. Save it again as UTF-8.")
    title, author = (
        re.search(rf"^{field}: +[\"']?(.+?)[\"']? *$", text[:2000], re.M | re.I)
        for field in ("title", "author")
    )
    title = title or re.match(r"\s*# +(.+?)[ #]*$", text, re.M)
    return Work(text, title[1] if title else "", author[1] if author else "")


def _html(file: Path) -> Work:
    page = markup.parse(_bytes(file))
    return Work(title=page.findtext("head/title") or "", text=markup.prose(page))


def _epub(file: Path) -> Work:
    with zipfile.ZipFile(file) as archive:
        room = 2 * MOST_TEXT

        def member(name: str) -> bytes:
            nonlocal room
            with archive.open(name) as stream:
                data = stream.read(room + 1)
            if (room := room - len(data)) < 0:
                raise AjarError(_TOO_LONG)
            return data

        def xml(name: str) -> Any:
            from lxml import etree

            return etree.fromstring(member(name), etree.XMLParser(recover=True))

        root = xml("META-INF/container.xml").find(".//{*}rootfile").get("full-path")
        package = xml(root)
        files = {
            item.get("id"): posixpath.join(posixpath.dirname(root), unquote(item.get("href")))
            for item in package.iterfind(".//{*}item")
        }
        spine = [item.get("idref") for item in package.iterfind(".//{*}itemref")]
        chapters = [posixpath.normpath(files[key]) for key in spine if key in files]
        if "META-INF/encryption.xml" in archive.namelist():  # which may list only fonts
            locked = xml("META-INF/encryption.xml").iterfind(".//{*}CipherReference")
            if {unquote(one.get("URI")) for one in locked} & set(chapters):
                raise AjarError("It is locked with DRM. Put in a copy without it.")
        text = "\n\n".join(markup.prose(markup.parse(member(name))) for name in chapters)
    title, author = (package.findtext(f".//{{*}}{name}") or "" for name in ("title", "creator"))
    return Work(text, title, author)


def _pdf(file: Path) -> Work:
    """Its title is its file's name: the one inside is too often "Microsoft Word - draft3"."""
    import pypdfium2 as pdfium

    try:
        document = pdfium.PdfDocument(file.open("rb"), autoclose=True)
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise AjarError("It is locked with a password. Put in a copy without one.") from None
        raise
    pages, room = [], MOST_TEXT
    with document:
        for page in document:
            pages.append(page.get_textpage().get_text_range())
            page.close()
            if (room := room - len(pages[-1])) < 0:
                raise AjarError(_TOO_LONG)
    text = "\n\n".join(pages)
    if sum(map(str.isalpha, text)) <= _LETTERS_A_PAGE * (len(pages) - 1):
        raise AjarError("Its pages are pictures, with no text. Run it through OCR first.")
    return Work(text)


READERS: dict[str, Callable[[Path], Work]] = {
    **dict.fromkeys((".txt", ".text", ".md", ".markdown", ".rst"), _text),
    **dict.fromkeys((".html", ".htm", ".xhtml"), _html),
    ".epub": _epub,
    ".pdf": _pdf,
}
