"""Says whose names and words a text holds, wherever it has been since they were said.

The mark is read from the words themselves, so no thought, cycle, journal entry or channel has to
carry it along.
"""

import re
from collections import defaultdict
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass
from typing import Literal

from ajar.house.database import Transaction
from ajar.house.privacy import member_words, members
from ajar.house.privacy.following import came_with, is_wording, parts_of
from ajar.house.privacy.redaction import Span, phrases_in, standing_alone, without, words_in

LEFT_OUT = "[left out]"

_OWNERS = {
    r"room message (\d+)": "SELECT sender_id, private FROM room_readings WHERE message = ? LIMIT 1",
    r"a member, in reply (\d+) .*": "SELECT sender_id, 0 FROM wire_repliers WHERE reply = ?",
    r"letter (\d+)": "SELECT sender_id, 0 FROM letters WHERE id = ?",
}


@dataclass(frozen=True)
class Mark:
    sender_id: str | None
    """None if a channel gave the words as a member's, and their source does not say whose."""
    kind: Literal["name", "words", "private"]


async def on(tx: Transaction, text: str) -> set[Mark]:
    """Text with any mark is neither published nor trained on as it stands."""
    return {mark async for _, mark in _found(tx, text)}


async def repeats_a_member(tx: Transaction, text: str) -> bool:
    return any(mark.kind != "name" for mark in await on(tx, text))


async def struck(
    tx: Transaction, text: str, which: Callable[[Mark], bool], instead: str = LEFT_OUT
) -> str:
    """`text` without the parts whose marks `which` picks."""
    return without(text, [span async for span, mark in _found(tx, text) if which(mark)], instead)


async def _found(tx: Transaction, text: str) -> AsyncIterator[tuple[Span, Mark]]:
    folded = text.casefold()
    for sender_id, name in await members.everyone(tx):
        for part in {name, *parts_of(name)}:
            if part and part.casefold() in folded:
                for span in await _naming(tx, text, part, whole=part == name):
                    yield span, Mark(sender_id, "name")
    places = defaultdict(list)
    for phrase, span in phrases_in(text):
        places[phrase].append(span)
    for phrase, origin in (await member_words.first_heard(tx, places)).items():
        if await came_with(tx, phrase, origin):
            mark = await _mark_of(tx, origin)
            for span in places[phrase]:
                yield span, mark


async def _naming(tx: Transaction, text: str, name: str, *, whole: bool) -> list[Span]:
    """A name that is also a word here counts only whole, with a capital or as they spell it."""
    found = list(re.finditer(standing_alone(name), text, re.IGNORECASE))
    if found and not await came_with(tx, words_in(name)):
        spelt = {one[0] for one in found if whole and (one[0] == name or one[0][0].isupper())}
        named = {spelling for spelling in spelt if not await is_wording(tx, spelling)}
        found = [one for one in found if one[0] in named]
    return [one.span() for one in found]


async def _mark_of(tx: Transaction, origin: int) -> Mark:
    source = await tx.value("SELECT source FROM heard WHERE text = ?", origin)
    for pattern, query in _OWNERS.items():
        if (number := re.fullmatch(pattern, source)) and (row := await tx.row(query, number[1])):
            return Mark(row[0], "private" if row[1] else "words")
    return Mark(None, "words")
