import pytest

from ajar.house.errors import AjarError
from ajar.senses.library import formats
from simulation.books import epub, pdf

FRENCH = "Le café était fermé ce matin-là.\n\nÀ côté, l’élève lisait « Noël à la forêt »."
RUSSIAN = (
    "Утром на реке стоял густой туман. Рыбаки долго ждали, когда выйдет солнце, и говорили о "
    "погоде. Потом они сели в лодку и поплыли к другому берегу, где росли старые ивы."
)
JAPANESE = "朝の川には深い霧が立っていた。漁師たちは太陽が出るのを長いあいだ待っていた。" * 3
POLISH = (
    "Rano nad rzeką wisiała gęsta mgła. Rybacy długo czekali, aż wyjdzie słońce, i rozmawiali o "
    "pogodzie. Później wsiedli do łódki i popłynęli na drugi brzeg, gdzie rosły stare wierzby. "
) * 20 + "Koniec."
CHAPTERS = "<h1>One</h1><p>A <i>first</i>\nline.</p>", "<p>The caf&#233;.</p><ul><li>a<li>b</ul>"
PROSE = "One\n\nA first line.\n\nThe café.\n\na\nb"


def locking(name):
    return {"META-INF/encryption.xml": f'<encryption><CipherReference URI="{name}"/></encryption>'}


@pytest.fixture
def read(tmp_path):
    def saved(name, data):
        (tmp_path / name).write_bytes(data if isinstance(data, bytes) else data.encode())
        return formats.read(tmp_path / name)

    return saved


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((FRENCH, name) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252")),
        *((RUSSIAN, name) for name in ("cp1251", "koi8-r")),
        (JAPANESE, "shift_jis"),
        (POLISH, "cp1250"),
        ("Plain words, saved with no mark at the start.", "utf-16-le"),
    ],
    ids=lambda value: value[:9],
)
def test_a_text_is_the_same_however_it_was_saved(read, text, encoding):
    assert read("a.TXT", f"{text}\n\x1a".replace("\n", " \r\n").encode(encoding)).text == text


@pytest.mark.parametrize(
    ("name", "data", "work"),
    [
        ("old_maps.txt", "Coasts.", ("Coasts.", "old maps", "")),
        ("log.txt", "\x1b[32mGreen\x1b[0m and \0stray.", ("Green and stray.", "log", "")),
        ("a.md", "\n# Tides\nTwice a day.", ("# Tides\nTwice a day.", "Tides", "")),
        (
            "pg1.txt",
            "Title: Rivers\nAuthor: A. Ford\n*** START OF THE PROJECT GUTENBERG EBOOK RIVERS ***\n"
            "They flow.\n*** END OF THE PROJECT GUTENBERG EBOOK RIVERS ***\nA licence.",
            ("They flow.", "Rivers", "A. Ford"),
        ),
        (
            "a.html",
            "<title>Page</title><nav>Menu</nav><script>x()</script><!-- -->" + "".join(CHAPTERS),
            (PROSE, "Page", ""),
        ),
        ("a.htm", '<meta charset="koi8-r"><p>Да'.encode("koi8-r"), ("Да", "a", "")),
        ("a.html", "<pre>a\nb</pre>c\nd<br>e", ("a\nb\n\nc d\ne", "a", "")),
        ("a.epub", epub(*CHAPTERS, author="Ann"), (PROSE, "A Book", "Ann")),
        ("a.epub", epub(*CHAPTERS, extra=locking("OPS/font.otf")), (PROSE, "A Book", "")),
        (
            "Ferns.pdf",
            pdf("Ferns have no seeds.\nThey have spores.", "A café in the shade."),
            ("Ferns have no seeds.\nThey have spores.\n\nA café in the shade.", "Ferns", ""),
        ),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 15 else "",
)
def test_each_format_gives_its_text_in_order_and_its_title(read, name, data, work):
    assert read(name, data) == formats.Work(*work)


@pytest.mark.parametrize(
    ("name", "data", "why"),
    [
        ("a.txt", " \n", "holds no text"),
        ("a.html", "", "holds no text"),
        ("a.txt", bytes(range(256)) * 9, "is not text"),
        ("a.docx", "PK", "not a .txt"),
        ("a.epub", epub("<p>Half.</p>")[:300], "damaged"),
        ("a.epub", epub("x", extra=locking("OPS/text/part%201.xhtml")), "DRM"),
        ("a.pdf", "<html>Not found</html>", "damaged"),
        ("a.pdf", pdf("A secret.", locked=True), "password"),
        ("a.pdf", pdf(""), "OCR"),
        ("a.pdf", pdf(*(f"Scanned page {n}" for n in range(9))), "OCR"),
        ("a.txt", "word " * 2000, "Split it"),
        ("a.epub", epub("word " * 4000), "Split it"),
        ("a.pdf", pdf(*["Some words on a line.\n" * 40] * 9), "Split it"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 15 else "",
)
def test_a_file_that_cannot_be_read_says_why(read, monkeypatch, name, data, why):
    monkeypatch.setattr(formats, "MOST_TEXT", 5000)
    with pytest.raises(AjarError, match=why):
        read(name, data)
