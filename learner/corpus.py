"""Chooses what an adapter is trained on: her own speech, by the record of who spoke."""

import asyncio
import random
import sqlite3
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from ajar.house.audit import calls, speech
from ajar.house.audit.calls import StoredBlock
from ajar.house.database import Database, Transaction
from ajar.house.privacy import marks, member_words
from ajar.house.prompts import text_store
from ajar.house.prompts.prompt import rendered
from ajar.house.prompts.write_paths import WritePath
from ajar.learner.repetition import Phrase, phrases

WINDOW = 50_000
"""The newest calls that are looked at: ten days or so, however old the house is."""
HELD_OUT = 1 / 8
REPEATED = 0.6
"""An utterance is a repeat when this share of its phrases is in the corpus already."""
DRAWS_PER_ROW = 10
NOBODY = "someone"
"""What stands for a member's name."""


class LeftOut(StrEnum):
    """Each call is counted under the first of these that fits."""

    NOT_HERS = "another resident's"
    HEARD_MEMBER = "with a member's message in view"
    NOT_SPEECH = "the dial's or another question's"
    FAULT = "failed"
    WORDLESS = "silent or passed"
    CUT = "cut off"
    ERASED = "erased"
    MEMBERS_WORDS = "repeating a member's words"
    REPEAT = "repeats"
    NOT_DRAWN = "not drawn"


@dataclass(frozen=True)
class Row:
    """Only `words` are learned. The rest cues them, and is only her roles and her seed."""

    at: float
    opening: str
    ask: str
    words: str


@dataclass(frozen=True)
class Corpus:
    rows: tuple[Row, ...]
    """Oldest first."""
    left_out: dict[str, int]
    newest_call: int

    @property
    def training(self) -> tuple[Row, ...]:
        return self.rows[: len(self.rows) - len(self.held_out)]

    @property
    def held_out(self) -> tuple[Row, ...]:
        return self.rows[int(len(self.rows) * (1 - HELD_OUT)) :]


async def new_utterances(tx: Transaction, seats: Sequence[str], after_call: int) -> int:
    """How many different things she has said since then that could be trained on."""
    start = max(after_call, await calls.newest(tx) - WINDOW)
    return await speech.count_since(tx, seats, start)


async def gather(db: Database, seats: Sequence[str], most_rows: int) -> Corpus:
    """Draws rows at random from the window. The same record gives the same corpus."""
    behind = True
    while behind:
        async with db.write() as tx:
            behind = await member_words.catch_up(tx)
    async with db.read() as tx:
        newest = await calls.newest(tx)
        sorted_calls = await speech.sorted_since(tx, seats, newest - WINDOW)
    left_out, hers, candidates = await asyncio.to_thread(_sift, sorted_calls)

    rows: dict[int, Row] = {}
    seen: set[Phrase] = set()
    drawn = 0
    for call in candidates[: most_rows * DRAWS_PER_ROW]:
        if len(rows) == most_rows:
            break
        drawn += 1
        # A transaction each, since others wait for this connection.
        async with db.read() as tx:
            row = await _row(tx, call, hers)
        if isinstance(row, LeftOut):
            left_out[row] += 1
        elif _is_repeat(row.words, seen):
            left_out[LeftOut.REPEAT] += 1
        else:
            rows[call] = row
            seen.update(phrases(row.words))
    left_out[LeftOut.NOT_DRAWN] = len(candidates) - drawn
    return Corpus(
        tuple(rows[call] for call in sorted(rows)),
        {reason.value: left_out[reason] for reason in LeftOut if left_out[reason]},
        newest,
    )


def _sift(sorted_calls: Sequence[sqlite3.Row]) -> tuple[Counter[LeftOut], set[int], list[int]]:
    """What is left out, the texts that she may learn from, and the first call of each, shuffled."""
    left_out: Counter[LeftOut] = Counter()
    first_calls: dict[int, int] = {}
    for call, words, reason in sorted_calls:
        if reason:
            left_out[LeftOut[reason]] += 1
        elif first_calls.setdefault(words, call) != call:
            left_out[LeftOut.REPEAT] += 1
    candidates = list(first_calls.values())
    random.Random(0).shuffle(candidates)
    return left_out, set(first_calls), candidates


def _is_repeat(words: str, seen: set[Phrase]) -> bool:
    said = phrases(words)
    return 1 - len(set(said) - seen) / len(said) >= REPEATED


async def _row(tx: Transaction, call: int, hers: set[int]) -> Row | LeftOut:
    """The guide, what she opened and what other seats said can all hold others' words."""
    said = await speech.said_in(tx, call)
    if said is None:
        return LeftOut.ERASED
    if await marks.repeats_a_member(tx, said["text"]):
        return LeftOut.MEMBERS_WORDS
    first, *rest = await calls.prompt_of(tx, call)
    opening = [block for block in first.blocks if block.path == WritePath.ROLE.label]
    blocks = [block for message in rest for block in message.blocks]
    ask = [block for block in blocks if await _is_her_seed(tx, block, hers)]
    ask += [block for block in blocks if block.path == WritePath.ROLE.label]
    ask += [block for block in blocks[-1:] if block.path == WritePath.FRAME.label]
    texts = _joined(opening), _joined(ask), said["text"]
    return Row(said["at"], *[await marks.struck(tx, text, bool, NOBODY) for text in texts])


async def _is_her_seed(tx: Transaction, block: StoredBlock, hers: set[int]) -> bool:
    """One that was forced, offered, or written from a member's message is not."""
    if block.path != WritePath.SEED.label:
        return block.path == WritePath.FIRST_SEED.label
    is_hers = await text_store.find(tx, block.text) in hers
    return is_hers and not await marks.repeats_a_member(tx, block.text)


def _joined(blocks: Sequence[StoredBlock]) -> str:
    return "\n\n".join(rendered(block.text, block.lead, block.form) for block in blocks)
