"""Picks excerpts out of matching files, and keeps the best of them in bounded memory."""

from bisect import insort
from collections.abc import Collection
from dataclasses import dataclass, field

from ajar.reach.core.policy import Scope

MAX_FILES = 20
MAX_EXCERPTS = 5
_LINES_BEFORE, _CHARACTERS_BEFORE = 4, 400
_LINES_AFTER, _CHARACTERS_AFTER = 8, 800
# Servers that need no key are given words such as `ollama`, which are no secret.
_SHORTEST_SECRET = 12


@dataclass(frozen=True)
class Excerpt:
    line: int
    text: str


@dataclass(frozen=True)
class Source:
    path: str
    sha256: str
    matches: int
    excerpts: tuple[Excerpt, ...] = ()


@dataclass
class Findings:
    """One search's result. Each list holds the files with the most matches, best first."""

    sendable: list[Source] = field(default_factory=list)
    withheld: list[Source] = field(default_factory=list)
    """Files that matched and may not be sent. They carry no excerpts."""
    searched: int = 0
    matched: int = 0
    skipped: int = 0
    """Links, and files that are too large, unreadable or not UTF-8 text."""
    complete: bool = True


class Gleaning:
    """Is shown the files of a search one at a time, and keeps only its findings."""

    def __init__(self, scope: Scope, search: str, secrets: Collection[str]) -> None:
        self._scope = scope
        self._search = search
        self._secrets = secrets
        self.findings = Findings()

    def add(self, path: str, sha256: str, text: str) -> None:
        self.findings.searched += 1
        text = text.replace("\r\n", "\n")
        if not (matches := text.count(self._search)):
            return
        self.findings.matched += 1
        # The whole file is checked, since an excerpt might end in the middle of a secret.
        if self._scope.may_send(path) and not holds_secret(text, self._secrets):
            best, excerpts = self.findings.sendable, _excerpts(text, self._search)
        else:
            best, excerpts = self.findings.withheld, ()
        insort(best, Source(path, sha256, matches, excerpts), key=lambda s: (-s.matches, s.path))
        del best[MAX_FILES:]


def holds_secret(text: str, secrets: Collection[str]) -> bool:
    return any(secret in text for secret in secrets if len(secret) >= _SHORTEST_SECRET)


def _excerpts(text: str, search: str) -> tuple[Excerpt, ...]:
    """The first matches with the lines around them. Excerpts never overlap."""
    excerpts: list[Excerpt] = []
    end = 0
    while len(excerpts) < MAX_EXCERPTS and (at := text.find(search, end)) >= 0:
        past = at + len(search)
        before = text[max(end, at - _CHARACTERS_BEFORE) : at].split("\n")[-1 - _LINES_BEFORE :]
        after = text[past : past + _CHARACTERS_AFTER].split("\n")[: 1 + _LINES_AFTER]
        start, end = at - len("\n".join(before).lstrip("\n")), past + len("\n".join(after))
        excerpts.append(Excerpt(1 + text.count("\n", 0, start), text[start:end]))
    return tuple(excerpts)
