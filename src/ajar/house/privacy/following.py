"""Follows a person's name and words through the stored prompts and outputs.

Something is theirs alone if it came into the house with them, and each model that said it had
just been shown it. So nobody can have her own words erased by repeating them, or by taking one
as a name.
"""

import json
import re
import sqlite3
from collections.abc import AsyncIterator, Collection
from dataclasses import dataclass, replace

from ajar.house.audit import calls
from ajar.house.audit.trace import as_phrase
from ajar.house.database import Transaction
from ajar.house.privacy import by_operators
from ajar.house.privacy.erasers import Person
from ajar.house.privacy.erasure import among, echoes_of
from ajar.house.privacy.redaction import (
    RUN,
    Phrase,
    Redaction,
    off_the_envelope,
    runs_in,
    spellings,
    standing_alone,
    words_in,
)
from ajar.house.prompts import blocks

COINCIDENCES = 2
"""A name or a marked word is still theirs if so many texts hold it for no reason of theirs."""
HOLDERS_JUDGED = 200
SHORTEST_NAME_PART = 3

FROM_INSIDE = "(sender_id GLOB 'resident:*' OR sender_id GLOB 'operator:*')"
"""The letters that no member wrote, which may speak of one."""

_WORDING = [path.label for path in blocks.WORDING]


@dataclass(frozen=True)
class Found:
    everywhere: Redaction
    """What is theirs alone, wherever it stands."""
    near_them: Redaction
    """With their common names too, for what was written with them in view."""
    left: dict[int, str | None]
    """What is to be left of each stored text that must change."""
    echoes: list[str]
    """Her refusals of their letters, and faults that may quote one."""


async def follow(
    tx: Transaction, person: Person, others: Collection[str], quoted: Collection[Phrase]
) -> Found:
    """`others` are other people's names, and `quoted` is from `by_operators.take`."""
    shown, others_shown = await _shown(tx, person)
    labelled = await _labelled(tx, person.names)
    origins = {*shown, *labelled}
    reasons, seeds = await by_operators.texts(tx)
    naming, quoting = origins | reasons, origins | reasons | seeds
    holders: set[int] = set(labelled)
    names, common, near = set(), set(), set()
    taken = {_bare(word) for name in others for word in (name, *name.split())}
    for name in person.names.union(*map(parts_of, person.names)):
        rows = await _holding_name(tx, name)
        if rows is None:
            continue
        if _bare(name) not in taken and await _alone(tx, rows, naming, others_shown, COINCIDENCES):
            names.add(name)
            holders |= {row["id"] for row in rows}
        elif name in person.names:
            common.add(name)
            exact = [row for row in rows if name in row["text"]]
            near |= {row["id"] async for row, derived in _walk(tx, exact, origins) if derived}

    phrases = set()
    repeated = await _repeated(tx, shown, person.names)
    for phrase in {*repeated, *quoted}:
        rows = await _holding_phrase(tx, phrase, HOLDERS_JUDGED)
        if await _alone(tx, rows, quoting if phrase in quoted else origins, others_shown, 0):
            phrases.add(phrase)
            holders |= {row["id"] for row in await _holding_phrase(tx, phrase, -1)}
            holders.update(repeated.get(phrase, ()))

    near -= labelled.keys() | others_shown
    near |= {row["id"] for row in await _texts(tx, "letter", person.sent_letters)}
    everywhere = Redaction(frozenset(names), frozenset(phrases))
    near_them = replace(everywhere, common_names=frozenset(common))
    left: dict[int, str | None] = {}
    holders -= shown
    inside = [id_ for (id_,) in await tx.rows(f"SELECT id FROM letters WHERE {FROM_INSIDE}")]
    for id_, text in await _texts(tx, "id", holders | near) + await _texts(tx, "letter", inside):
        remains = (near_them if id_ in near else everywhere).apply(labelled.get(id_, text))
        if remains != text:
            left[id_] = remains
    theirs_alone = shown - others_shown | person.texts
    whole = await _texts(tx, "id", theirs_alone) + await _texts(tx, "letter", person.letters)
    left |= dict.fromkeys(row["id"] for row in whole)
    return Found(everywhere, near_them, left, await echoes_of(tx, person.letters))


async def came_with(tx: Transaction, phrase: Phrase, origin: int | None = None) -> bool:
    """Whether the house has it only from that text, or from whichever input first held it.

    A short phrase is common once a model says it unprompted. If one has repeated it from there,
    that takes a few. A run stays marked.
    """
    holders = await _holding_phrase(tx, phrase, HOLDERS_JUDGED if len(phrase) < RUN else 1)
    if origin is None and holders and holders[0]["path"] not in (None, *_WORDING):
        origin = holders[0]["id"]
    if holders and holders[0]["id"] != origin:
        return False
    unprompted, repeated = 0, False
    async for holder, derived in _walk(tx, holders, {origin or 0}):
        unprompted += not derived
        repeated |= derived and holder["path"] is None
        if unprompted > COINCIDENCES:
            return False
    return repeated or not unprompted


async def is_wording(tx: Transaction, name: str) -> bool:
    """Whether the house's own wording has it, spelt so."""
    alone = re.compile(standing_alone(name))
    holders = await _holding_phrase(tx, words_in(name), HOLDERS_JUDGED)
    texts = await _texts(tx, "id", [row["id"] for row in holders if row["path"] in _WORDING])
    return any(alone.search(text) for _, text in texts)


def parts_of(name: str) -> set[str]:
    return {part for part in name.split() if len(part) >= SHORTEST_NAME_PART}


def _bare(name: str) -> Phrase:
    """Neither case nor punctuation makes it another name."""
    return words_in(name.casefold()) or (name,)


async def _shown(tx: Transaction, person: Person) -> tuple[set[int], set[int]]:
    """The texts in which what they said outside private letters was put before a model.

    Then the same of other members. Two with one name who say the same thing share a text.
    """
    rows = await tx.rows(
        "SELECT DISTINCT blocks.text, source FROM blocks JOIN texts ON texts.id = blocks.text"
        " WHERE texts.text IS NOT NULL AND (letter IS NULL OR source NOT GLOB 'letter *')"
        f" AND (source {among(person.sources)} OR source IN ("
        "  SELECT 'room message ' || message FROM room_readings"
        "  UNION SELECT 'a member, in reply ' || reply || ' on the wire' FROM wire_repliers"
        "  UNION SELECT 'letter ' || letter FROM letter_bodies))"
    )
    theirs = {text for text, source in rows if source in person.sources}
    return theirs, {text for text, source in rows if source not in person.sources}


async def _labelled(tx: Transaction, names: Collection[str]) -> dict[int, str]:
    """The envelopes and `SCAN` lines that name them, each without the name."""
    found: dict[int, str] = {}
    async for rows in tx.batches(
        "SELECT id, text FROM texts WHERE author = 'mailbox' AND text IS NOT NULL"
    ):
        found |= {id_: new for id_, text in rows if (new := off_the_envelope(text, names)) != text}
    return found


async def _holding_name(tx: Transaction, name: str) -> list[sqlite3.Row] | None:
    """None if the house's own wording has it spelt so, as it has "you" and her name."""
    alone, rows = re.compile(standing_alone(name), re.IGNORECASE), []
    # The index cannot find an emoji, or a name inside a sentence in Chinese.
    forms = list(spellings(name) | (set() if name.isascii() else {name.lower(), name.upper()}))
    like = " OR ".join(["instr(lower(text), lower(?))"] * len(forms))
    for wording in (True, False):
        async for batch in tx.batches(
            "SELECT id, path, call, text FROM texts WHERE letter IS NULL"
            f" AND coalesce(path, '') IN (SELECT value FROM json_each(?)) = ? AND ({like})",
            json.dumps(_WORDING),
            wording,
            *forms,
        ):
            rows += [row for row in batch if alone.search(row["text"])]
        if wording and any(re.search(standing_alone(name), row["text"]) for row in rows):
            return None
    return rows


async def _holding_phrase(tx: Transaction, phrase: Phrase, limit: int) -> list[sqlite3.Row]:
    words = " ".join(phrase)
    return await tx.rows(
        "SELECT id, path, call FROM texts_index"
        " CROSS JOIN texts ON id = texts_index.rowid"
        " WHERE texts_index MATCH ? AND letter IS NULL ORDER BY texts_index.rowid LIMIT ?",
        f"{as_phrase(words)} OR {as_phrase('n' + words)}",  # as it is after \n in a tool call
        limit,
    )


async def _repeated(
    tx: Transaction, shown: Collection[int], names: Collection[str]
) -> dict[Phrase, set[int]]:
    """The words and runs of their messages that a model said afterwards, and in which outputs."""
    words: set[str] = set()
    runs: set[Phrase] = set()
    short: set[Phrase] = set()
    for _, text in await _texts(tx, "id", shown):
        said = words_in(min([text, *(text.removeprefix(f"{n}: ") for n in names)], key=len))
        words.update(said)
        runs.update(runs_in(said))
        if 1 < len(said) < RUN:
            short.add(said)
    repeated: dict[Phrase, set[int]] = {}
    async for rows in tx.batches(
        "SELECT texts.id, text FROM texts JOIN calls ON calls.id = call WHERE texts.id > ?"
        " AND path IS NULL AND letter IS NULL AND heard_member AND text IS NOT NULL",
        min(shown, default=None),
    ):
        for id_, text in rows:
            said = words_in(text)
            spaced = f" {' '.join(said)} "
            for phrase in (
                *((word,) for word in words.intersection(said)),
                *runs.intersection(runs_in(said)),
                *(message for message in short if f" {' '.join(message)} " in spaced),
            ):
                repeated.setdefault(phrase, set()).add(id_)
    return repeated


async def _alone(
    tx: Transaction,
    holders: list[sqlite3.Row],
    origins: set[int],
    others_shown: Collection[int],
    coincidences: int,
) -> bool:
    """Nothing may hold it before they do but another member, who may have named them first."""
    arrived = False
    async for holder, derived in _walk(tx, holders[:HOLDERS_JUDGED], origins):
        arrived |= derived
        coincidences -= not derived
        if coincidences < 0 or not (arrived or holder["id"] in others_shown):
            return False
    return True


async def _walk(
    tx: Transaction, holders: list[sqlite3.Row], origins: set[int]
) -> AsyncIterator[tuple[sqlite3.Row, bool]]:
    """Says of each holder, oldest first, whether it can have got the words from the person."""
    derived: set[int] = set()
    for holder in holders:
        if holder["id"] in origins:
            follows = True
        elif holder["path"] is None:
            follows = bool(derived and derived & await calls.texts_in_prompt(tx, holder["call"]))
        else:  # a channel or a tool may hand earlier words back
            follows = bool(derived) and holder["path"] not in _WORDING
        if follows:
            derived.add(holder["id"])
        yield holder, follows


async def _texts(tx: Transaction, column: str, ids: Collection[int]) -> list[sqlite3.Row]:
    return await tx.rows(
        f"SELECT id, text FROM texts WHERE {column} {among(ids)} AND text NOT NULL"
    )
