"""Looks a passage up among the words that she is on record as having said."""

from ajar.council.seats import SEATS
from ajar.house.audit import speech
from ajar.house.database import Transaction


async def source_of(tx: Transaction, passage: str) -> str | None:
    """The whole utterance that holds `passage` verbatim, spacing aside.

    What she said with a member's message in view is private, and is not searched.
    """
    passage = " ".join(passage.split())
    said = await speech.holding(tx, SEATS, passage)
    return next((text for text in said if passage in " ".join(text.split())), None)
