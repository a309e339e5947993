"""Finds where a phrase first entered the house's prompts and outputs, and who wrote it."""

import re
from dataclasses import dataclass

from ajar.house.audit import calls
from ajar.house.clock import iso
from ajar.house.database import Transaction
from ajar.house.errors import UsageError
from ajar.house.prompts.write_paths import WritePath
from ajar.house.text import one_line

PHRASE_CHARACTERS = 500
# The index splits at spaces and drops Indic vowel signs, so it cannot find words in these scripts.
_UNINDEXED = re.compile("[\u0900-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7a3]")


@dataclass(frozen=True)
class Sighting:
    at: str
    author: str
    path: str | None
    """The write path by which it came in, or None if a model said it."""
    during: str | None
    number: int | None
    excerpt: str
    letter: int | None
    """The letter to which the text belongs, as its body, her notes or her reply."""

    def __str__(self) -> str:
        how = f"came from {self.author} by the path {self.path}"
        how = how if self.path else f"was said by {self.author}"
        when = f" in {self.during} {self.number}" if self.during else ""
        return f"{self.at}: it {how}{when}: {self.excerpt}"


def as_phrase(text: str) -> str:
    """An FTS5 query for these words in this order. Search syntax in it stays text."""
    return '"' + text.replace('"', '""').replace("\0", " ") + '"'


def is_indexed(phrase: str) -> bool:
    return bool(re.search(r"[^\W_]", phrase)) and not _UNINDEXED.search(phrase)


async def trace(tx: Transaction, phrase: str, limit: int = 5) -> list[Sighting]:
    """The first few distinct texts that hold the phrase, oldest first.

    It matches whole words, whatever their case and the punctuation between them.
    """
    phrase = phrase.strip()
    if not 0 < len(phrase) <= PHRASE_CHARACTERS:
        raise UsageError(f"Give a phrase of 1 to {PHRASE_CHARACTERS} characters to look for.")
    if is_indexed(phrase):
        found = "SELECT rowid FROM texts_index WHERE texts_index MATCH ? ORDER BY rowid LIMIT ?"
        sought, anchor = as_phrase(phrase), r"[\W_]+".join(re.findall(r"[^\W_]+", phrase))
    else:
        found = "SELECT id FROM texts WHERE instr(text, ?) ORDER BY id LIMIT ?"
        sought, anchor = phrase, re.escape(phrase)
    rows = await tx.rows(
        "SELECT texts.at, author, path, during, number, text, call, letter FROM texts"
        f" LEFT JOIN calls ON calls.id = call WHERE texts.id IN ({found}) ORDER BY texts.id",
        sought,
        limit,
    )
    return [
        Sighting(
            iso(at),
            await _named(tx, author, path, call),
            path,
            during,
            number,
            _excerpt(text, anchor),
            letter,
        )
        for at, author, path, during, number, text, call, letter in rows
    ]


async def _named(tx: Transaction, author: str, path: str | None, call: int | None) -> str:
    """A letter is stored under its number. Its sender's name, which can be erased, precedes it."""
    if path != WritePath.LETTER.label or call is None:
        return author
    blocks = (block for message in await calls.prompt_of(tx, call) for block in message.blocks)
    sender = next(block.text for block in blocks if block.path == path)
    return f"{one_line(sender, 80)} ({author})"


def _excerpt(text: str, anchor: str) -> str:
    found = re.search(anchor, text, re.IGNORECASE)
    start = max(found.start() - 60, 0) if found else 0
    if start:
        text = "…" + re.sub(r"^\S{0,30} ", "", text[start:])
    return one_line(text, 200)
