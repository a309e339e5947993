"""`culture`: the lines of `culture.md`, which operators and Sage add under their names."""

import asyncio
import os
import re
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import filelock

from ajar.house.channel import Broken, Contents, Empty, Item, Ready
from ajar.house.errors import AjarError, UsageError
from ajar.house.home import Home
from ajar.house.text import counted, one_line, printable

FILE = "culture.md"
LINE_CHARACTERS = 500
MOST_BYTES = 1_000_000
OFFERED = 100
_LOCK_SECONDS = 5

_MEMBER_MARK = "<!-- not for training -->"
_MARKER = re.compile(r"(?:[-*+•]|\d{1,4}[.)])(?:\s+|$)")
_NOT_A_LINE = re.compile(r"#{1,6}(\s|$)|([-*_=] ?){3,}$|<!--.*-->$")
_UNDERLINE = re.compile(r"={3,}|-{3,}")  # makes the row above it a heading
_DASH = re.compile(r" (?:—|–|--) ")


@dataclass(frozen=True)
class Line:
    text: str
    """As written, with its author's name at the end if it has one."""
    from_member: bool

    @property
    def author(self) -> str:
        *words, name = _DASH.split(self.text)
        return name if words and len(name) <= 60 else ""


def add(home: Home, author: str, line: str, *, from_member: bool = False) -> None:
    """`from_member` says that it was written with a member's message in view."""
    words = printable(" ".join(line.split()))
    if not words:
        raise UsageError("The line is empty.")
    if len(words) > LINE_CHARACTERS:
        raise UsageError(f"The line has {len(words):,} characters; {LINE_CHARACTERS} is the most.")
    # The name is what follows the last dash, so it may hold none.
    name = one_line(re.sub(r"[—–]|--+", "-", author), 60) or "someone"
    entry = f"- {words} — {name}{f' {_MEMBER_MARK}' if from_member else ''}\n"
    file = home.folder / FILE
    try:
        with filelock.FileLock(home.folder / "culture.lock", timeout=_LOCK_SECONDS):
            before = _text(file)
            if before and not before.endswith("\n"):
                entry = f"\n{entry}"
            if len(f"{before}{entry}".encode()) > MOST_BYTES:
                raise AjarError(f"{FILE} is full. Move its older lines to another file.")
            if not before:
                file.touch(0o600)  # a resident may repeat a member in it
            with file.open("a", encoding="utf-8") as stream:
                stream.write(entry)
                stream.flush()
                os.fsync(stream.fileno())
    except OSError as error:
        raise AjarError(f"Cannot add to {FILE}: {error.strerror or 'it is locked'}.") from None


def lines(file: Path) -> list[Line]:
    """Oldest first. A list item goes on, as in Markdown, until a blank line or the next item."""
    entries: list[list[str]] = []
    in_item = False
    rows = [" ".join(row.split()) for row in _text(file).split("\n")]
    for row, below in pairwise([*rows, ""]):
        if not row or _NOT_A_LINE.match(row):
            in_item = False
        elif _UNDERLINE.fullmatch(below) and not (
            in_item or _MARKER.match(row) or _DASH.search(row)
        ):
            continue
        elif marker := _MARKER.match(row):
            entries.append([row[marker.end() :]])
            in_item = True
        elif in_item and not _DASH.search(entries[-1][-1]):
            entries[-1].append(row)
        else:
            entries.append([row])
            in_item = False
    texts = (" ".join(entry).strip() for entry in entries)
    return [
        Line(printable(text.removesuffix(_MEMBER_MARK).strip()), _MEMBER_MARK in text)
        for text in texts
        if text
    ]


class Culture:
    name = "culture"
    about = "poems, sayings and quotations"

    def __init__(self, home: Home) -> None:
        self._file = home.folder / FILE
        self._contents: Contents = Empty()
        self._version: tuple[int, int] | None = None

    async def read(self) -> Contents:
        try:
            stat = self._file.stat()
            if (version := (stat.st_ctime_ns, stat.st_size)) != self._version:
                self._contents = _tell(await asyncio.to_thread(lines, self._file))
                self._version = version
        except FileNotFoundError:
            return Empty()
        except OSError as error:
            return Broken(f"Cannot read {FILE}: {error.strerror}.")
        except AjarError as error:
            return Broken(str(error))
        return self._contents


def _tell(written: list[Line]) -> Ready | Empty:
    newest = list(dict.fromkeys(reversed(written)))[:OFFERED]
    if not newest:
        return Empty()
    # A taste is in every turn's prompt, and turns are trained on.
    shown = next((line for line in newest if not line.from_member), None)
    return Ready(
        one_line(shown.text, 120) if shown else counted(len(newest), "line"),
        [Item(line.text, line.author, from_member=line.from_member) for line in newest],
    )


def _text(file: Path) -> str:
    if not file.exists():
        return ""
    if not file.is_file():
        raise AjarError(f"{FILE} is not a file.")
    if file.stat().st_size > MOST_BYTES:
        raise AjarError(f"{FILE} is over 1 MB. Move its older lines to another file.")
    try:
        return file.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise AjarError(f"{FILE} is not UTF-8 text. Save it again as UTF-8.") from None


def sense(settings: object, home: Home, clock: object) -> Culture:
    return Culture(home)
