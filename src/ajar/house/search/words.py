"""Cuts text in any script into the words that are indexed and sought."""

import re
import unicodedata
from collections.abc import Iterator

# `\w` leaves out the vowel signs of Indic scripts, Thai and others.
_MARKS = "".join(c for c in map(chr, range(0x900, 0x1800)) if unicodedata.category(c)[0] == "M")
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]")
_HAN = "\u3400-\u9fff\U00020000-\U0003ffff"
# Thai, Lao, Burmese, Khmer, kana, Han, and Hangul, whose particles cling to their words.
_UNSPACED = f"\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30fa\u30fc{_HAN}\uac00-\ud7af"
_WORD = re.compile(rf"([{_UNSPACED}]+)|(?:[^\W_{_UNSPACED}]|[{_MARKS}])+")
_IDEOGRAPH = re.compile(f"[{_HAN}]")

# Questions use these more than what answers them does, so they would pass for rare words.
_EMPTY = frozenset(
    """a about am an and are at be been by can could d did do does for from had has have he her his
    how i in is it kind ll m me my of on or re s she t that the their they this to type ve was we
    were what when where which who why with would you your""".split()  # noqa: SIM905
)


def words_of(text: str) -> list[str]:
    """Each word once, in lower case and without accents. The index stems the English ones."""
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    found = _words(unicodedata.normalize("NFC", bare))
    return [word for word in dict.fromkeys(found) if word not in _EMPTY]


def _words(text: str) -> Iterator[str]:
    for found in _WORD.finditer(text):
        if run := found[1]:  # no spaces show where its words end, so any two characters may be one
            yield from (run[n : n + 2] for n in range(max(len(run) - 1, 1)))
            yield from _IDEOGRAPH.findall(run)
        else:
            yield found[0]
