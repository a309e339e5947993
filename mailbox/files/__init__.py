"""The pictures and voice notes that are sealed with letters."""

from collections.abc import Iterable
from dataclasses import astuple, dataclass

from ajar.house.database import Transaction
from ajar.house.messages import say

LIMITS = {"files": 10, "megabytes": 25, "megapixels": 60, "minutes": 5}
"""Megabytes and megapixels are each file's, and the others the whole letter's."""

_COLUMNS = "number, name, source, seconds, data"


@dataclass(frozen=True)
class File:
    number: int
    name: str
    source: str
    seconds: float | None
    """None for a picture."""
    data: bytes

    @property
    def label(self) -> str:
        return f"{'Picture' if self.seconds is None else 'Voice note'} {self.number}"


@dataclass(frozen=True)
class Unread:
    """A file that was left out of a letter."""

    name: str
    why: str
    """A key of `[files]` in the message files."""

    @property
    def past_a_limit(self) -> bool:
        return self.why in LIMITS

    def reason(self, language: str) -> str:
        return say(language, f"files.{self.why}", **LIMITS)


def notice(language: str, unread: Iterable[Unread]) -> str:
    """For the sender. Empty if every file was read."""
    lines = [
        say(language, "files.unread", file=one.name.replace("`", "'"), why=one.reason(language))
        for one in unread
    ]
    return "\n".join([*lines, say(language, "files.rest")]) if lines else ""


async def put(tx: Transaction, letter: int, files: Iterable[File]) -> None:
    """In place of those that it had."""
    await tx.run("DELETE FROM letter_files WHERE letter = ?", letter)
    for file in files:
        await tx.run(
            f"INSERT INTO letter_files (letter, {_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?)",
            letter,
            *astuple(file),
        )


async def of_message(tx: Transaction, key: str | None) -> list[File]:
    rows = await tx.rows(
        f"SELECT {_COLUMNS} FROM letter_files JOIN letters ON letters.id = letter WHERE key = ?",
        key,
    )
    return [File(*row) for row in rows]


async def without_words(tx: Transaction, letter: int) -> dict[int, File]:
    """By their ids, those that no model has yet put into words."""
    rows = await tx.rows(
        f"SELECT id, {_COLUMNS} FROM letter_files WHERE letter = ? AND (words IS NULL OR failed)"
        " ORDER BY number",
        letter,
    )
    return {row["id"]: File(*row[1:]) for row in rows}


async def keep_words(tx: Transaction, id_: int, words: str | None, *, failed: bool) -> bool:
    """Says whether the file is still there."""
    query = "UPDATE letter_files SET words = ?, failed = ? WHERE id = ? RETURNING 1"
    return bool(await tx.row(query, words, failed, id_))


async def failed_names(tx: Transaction) -> dict[int, list[str]]:
    """By letter, the files that could not be read when she opened it."""
    names: dict[int, list[str]] = {}
    for letter, name in await tx.rows("SELECT letter, name FROM letter_files WHERE failed"):
        names.setdefault(letter, []).append(name)
    return names
