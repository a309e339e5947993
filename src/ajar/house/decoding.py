"""Turns a file's bytes into text, however it was saved."""

import codecs
import re
from collections.abc import Iterator
from contextlib import suppress

import charset_normalizer

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",  # before UTF-16's, which it begins with
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_BINARY = re.compile("[\x00-\x06\x0e-\x19]")


def decoded(data: bytes, label: str = "", *, guess: bool = True) -> str | None:
    """None if it is no text. `label` is the encoding that it is said to have."""
    text = next((text for text in _readings(data, label, guess) if not _BINARY.search(text)), None)
    return text and re.sub("\r\n?", "\n", text.removeprefix("\ufeff"))


def _readings(data: bytes, label: str, guess: bool) -> Iterator[str]:
    """The likeliest first. A label is often wrong for UTF-8."""
    marked = next((name for mark, name in _MARKS.items() if data.startswith(mark)), None)
    if marked or label.startswith("iso-2022"):  # which would pass for ASCII
        with suppress(UnicodeError, LookupError):
            yield data.decode(marked or label)
    text = data.decode("utf-8", "replace")
    # Other encodings hardly ever pass for UTF-8, so a few bad bytes are damage, such as a cut.
    if 4 * text.count("\ufffd") <= len(text) - len(text.encode("ascii", "ignore")):
        yield text
    with suppress(UnicodeError, LookupError):
        yield data.decode("cp1252" if codecs.lookup(label).name == "iso8859-1" else label)
    if guess:
        guesses = charset_normalizer.from_bytes(data)
        # A short Western text fits many encodings equally well.
        western = [one for one in guesses if "cp1252" in one.could_be_from_charset]
        yield from map(str, [*western, *guesses])
