"""Finds refusals in her own words, and puts them on the record."""

import re
from collections.abc import Sequence

from house import record
from house.calls import Call, Occasion
from house.database import Transaction
from house.outcomes import Refused

_REFUSAL = re.compile(r"\bI (?:refuse|decline)\b", re.IGNORECASE)


def refuses(words: str) -> bool:
    return _REFUSAL.search(words) is not None


async def log(tx: Transaction, name: str, occasion: Occasion, made: Sequence[Call]) -> None:
    for call in made:
        if isinstance(call.outcome, Refused):
            await record.append(
                tx,
                record.Kind.REFUSAL,
                name,
                {occasion.during: occasion.number, "seat": call.seat, "purpose": call.purpose},
                turn=occasion.number if occasion.during == "turn" else None,
                body={"words": call.outcome.text},
            )
