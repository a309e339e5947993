"""Splitting, shortening and taming text."""

import bisect
import re
from collections.abc import Callable

import wcwidth

# C0 and C1 controls but tab and newline, bidirectional overrides, and lone surrogates.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_SURROGATE = re.compile("[\ud800-\udfff]")
_BREAKS = [re.compile(p) for p in (r"\n\s*\n", r"\n", r"[.!?…][\"'”’)]*\s|[。！？]", r"\s")]
_SPLIT_WORD = re.compile(r"(?<=[\W_])[^\W_]{2,}\Z")
_LONGEST_WORD = 40


def printable(text: str) -> str:
    """`text` with whatever could drive a terminal spelled out, as `\\x1b`."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def storable(text: str) -> str:
    """SQLite cannot store half an emoji from a client, or a stray byte from a terminal."""
    return _SURROGATE.sub("\ufffd", text)


def one_line(text: str, limit: int) -> str:
    """`text` on one printable line of at most `limit` characters, ending in `…` if shortened."""
    line = printable(" ".join(text.split()))
    return line if len(line) <= limit else _whole_words(line, limit - 1).rstrip() + "…"


def counted(number: int, noun: str) -> str:
    """`1 letter`, `2 letters`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def head(text: str, fits: Callable[[str], bool]) -> str:
    """The longest start of `text` that fits, ending at the best natural break in its last half.

    It is at least one character long, so that a caller's loop always advances.
    """
    if fits(text):
        return text
    longest = bisect.bisect(range(1, len(text)), False, key=lambda n: not fits(text[:n]))
    for pattern in _BREAKS:
        ends = [found.end() for found in pattern.finditer(text, longest // 2, longest)]
        if ends:
            return text[: ends[-1]]
    return _whole_words(text, max(longest, 1))


def split(text: str, fits: Callable[[str], bool]) -> list[str]:
    """Parts that each fit, and that joined are `text` again."""
    parts = []
    while text:
        parts.append(head(text, fits))
        text = text[len(parts[-1]) :]
    return parts


def _whole_words(text: str, length: int) -> str:
    """At most `length` characters. Erasure knows a name or a word, but not the stump of one."""
    split_word = _SPLIT_WORD.search(text, max(length - _LONGEST_WORD, 0), length + 1)
    end = split_word.start() if split_word else length
    # Nor does it end within what a reader sees as one character, such as a joined emoji.
    return text[: wcwidth.grapheme_boundary_before(text[: end + 1], end + 1) or end]
