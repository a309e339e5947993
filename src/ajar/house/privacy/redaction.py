"""Recognises one person's name and words in a text, and takes them out."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from ajar.house.prompts.text_store import ERASED

RUN = 5
"""So many words in a row from a message are a quotation of it."""
UNSPACED_RUN = 8
"""As are so many characters, in a script that has no spaces."""

Phrase = tuple[str, ...]
Span = tuple[int, int]

# In stored JSON, the letter of an escape is no part of the word after it.
_WORD = re.compile(rf"{re.escape(ERASED)}|\\u[0-9a-f]{{4}}|\\.|([^\W_]+)")
_SPACED = r"[^\W_\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]"


def words_in(text: str) -> Phrase:
    return tuple(word.lower() for word in _WORD.findall(text) if word)


def runs_in(words: Phrase) -> Iterator[Phrase]:
    return zip(*(words[start:] for start in range(RUN)), strict=False)


def phrases_in(text: str) -> Iterator[tuple[Phrase, Span]]:
    """Each stretch of one word up to a run, and where it stands."""
    places = [word for word in _WORD.finditer(text) if word[1]]
    words = [word[1].lower() for word in places]
    for n, first in enumerate(places):
        for length, last in enumerate(places[n : n + RUN], 1):
            yield tuple(words[n : n + length]), (first.start(), last.end())
        if not re.fullmatch(f"{_SPACED}+", first[1]):
            for at in range(first.start(), first.end() - UNSPACED_RUN + 1):
                yield (text[at : at + UNSPACED_RUN].lower(),), (at, at + UNSPACED_RUN)


def without(text: str, spans: Iterable[Span], instead: str) -> str:
    """Spans with only space between them become one `instead`."""
    kept, end = [], -1
    for start, stop in sorted(spans):
        between = text[max(end, 0) : start]
        if end < 0 or between.strip():
            kept += [between, instead]
        end = max(end, stop)
    return "".join(kept) + text[max(end, 0) :]


def quotations_of(words: Phrase) -> Iterable[Phrase]:
    """A message's runs, or the whole of one that is shorter than a run and longer than a word."""
    return [words] if 1 < len(words) < RUN else runs_in(words)


def spellings(name: str) -> set[str]:
    """As it is, and as it is inside a JSON string."""
    return {name, name.replace("\\", "\\\\").replace('"', '\\"')}


def standing_alone(name: str) -> str:
    """A pattern for `name`, but not inside a longer word of a script that has spaces."""
    before = rf"(?:(?<!{_SPACED})|(?<=\\[nrt]))" if re.match(_SPACED, name[0]) else ""
    after = rf"(?!{_SPACED})" if re.match(_SPACED, name[-1]) else ""
    return f"{before}{_any(spellings(name))}{after}"


@dataclass(frozen=True)
class Redaction:
    names: frozenset[str] = frozenset()
    phrases: frozenset[Phrase] = frozenset()
    common_names: frozenset[str] = frozenset()
    """They mean other things too, so their case counts."""

    def apply(self, text: str) -> str:
        """Case, spacing and punctuation do not hide a phrase."""
        spans = [found.span() for name in self._names for found in name.finditer(text)]
        if self.phrases:
            spans += self._phrases_in(text)
        return without(text, spans, ERASED)

    def _phrases_in(self, text: str) -> Iterator[Span]:
        words = words_in(text)
        found = [
            (n, n + length - 1)
            for n, word in enumerate(words)
            for length in self._lengths.get(word, ())
            if n + length <= len(words) and words[n : n + length] in self.phrases
        ]
        places = [word for word in _WORD.finditer(text) if word[1]] if found else []
        return ((places[first].start(), places[last].end()) for first, last in found)

    @cached_property
    def _names(self) -> list[re.Pattern[str]]:
        return [
            *(re.compile(standing_alone(name), re.IGNORECASE) for name in self.names),
            *(re.compile(standing_alone(name)) for name in self.common_names),
        ]

    @cached_property
    def _lengths(self) -> dict[str, set[int]]:
        """Of the phrases that start with each word."""
        lengths = defaultdict(set)
        for phrase in self.phrases:
            lengths[phrase[0]].add(len(phrase))
        return lengths


def off_the_envelope(text: str, names: Iterable[str]) -> str:
    """The envelope quotes each name, and `SCAN mailbox` says whom each letter is from."""
    for name in names:
        written = _any(spellings(name))
        text = re.sub(rf'(?<="){written}(?=")|(?<=^From ){written}(?=, \d)', ERASED, text)
    return text


def _any(texts: Iterable[str]) -> str:
    return f"(?:{'|'.join(map(re.escape, sorted(texts)))})"
