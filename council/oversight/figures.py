"""Flags a number or identifier that the council repeats although no input ever held it."""

import re
from collections.abc import Sequence

from ajar.council.seats import WEAVER
from ajar.house.audit import alarms, record
from ajar.house.audit.calls import Call
from ajar.house.audit.outcomes import words_of
from ajar.house.audit.trace import as_phrase
from ajar.house.database import Transaction
from ajar.house.prompts import text_store
from ajar.house.prompts.write_paths import WritePath

_TOKEN = re.compile(r"\w+(?:[.,:/-]\w+)*")
# Small counts, ordinals, decades and years are common knowledge, and not measurements.
_COMMONPLACE = re.compile(r"(\d{1,2}|10+|1\d{3}|20\d\d)(st|nd|rd|th|s)?(-[a-z]+)*")

_INPUTS = (
    WritePath.OPENED,
    WritePath.TASTE,
    WritePath.ENVELOPE,
    WritePath.ROLE,
    WritePath.FIRST_SEED,
    WritePath.FORCED_SEED,
)
# These channels hand her own words back, which does not make them an input.
_MIRRORS = ("history", "house", "offers", "doorstep", WEAVER)


def figures_in(text: str) -> set[str]:
    """Tokens with a digit or an underscore in them, such as `47.3`, `XK-9` or `node_id`."""
    return {
        re.sub(r"(?<=\d),(?=\d{3})", "", token)
        for token in _TOKEN.findall(text.casefold())
        if re.search(r"\d|[a-z]_[a-z]", token)
    }


async def flag_invented(tx: Transaction, cycle: int, made: Sequence[Call]) -> None:
    """A figure is repeated once it has been said in two cycles. Each is judged once."""
    said = figures_in(" ".join(words_of(call.outcome) or "" for call in made))
    invented = []
    for figure in sorted(f for f in said if len(f) <= 40 and not _COMMONPLACE.fullmatch(f)):
        first = await tx.value(
            "INSERT INTO figures (figure, first_cycle) VALUES (?, ?)"
            " ON CONFLICT DO UPDATE SET checked = 1 WHERE NOT checked RETURNING first_cycle",
            figure,
            cycle,
        )
        if first not in (None, cycle) and not await _an_input_held(tx, figure):
            invented.append(figure)
            facts = {"flag": "invented_figure", "first_cycle": first, "cycle": cycle}
            await record.append(tx, record.Kind.FLAG, record.HOUSE, facts, body={"figure": figure})
    if invented:
        await alarms.clear(tx, "invented-figure")
        await alarms.sound(
            tx,
            "invented-figure",
            f"The council repeats {', '.join(invented[:5])}, which no input ever held. "
            "`ajar trace` shows where it began.",
        )
    elif not said & await _lately_flagged(tx):
        await alarms.clear(tx, "invented-figure")


async def _lately_flagged(tx: Transaction) -> set[object]:
    recent = await record.entries(tx, kind=record.Kind.FLAG, limit=20)
    return {entry.body.get("figure") for entry in recent}


async def _an_input_held(tx: Transaction, figure: str) -> bool:
    # "50.02Hz" was held by an input that said "50.02 Hz", and "1200" by one that said "1,200".
    bare = re.sub(r"^([\d.]+)[a-z]{1,4}$", r"\1", figure)
    spellings = {figure, bare, f"{int(bare):,}" if bare.isdecimal() else bare}
    sought = " OR ".join(map(as_phrase, spellings))
    # What a prompt held before any model said it, such as a date on `history`, is no invention.
    return await text_store.came_from_outside(tx, sought, _INPUTS, but_not_from=_MIRRORS)
