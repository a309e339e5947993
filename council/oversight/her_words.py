"""Looks a passage up among the words that she is on record as having said."""

from ajar.council.seats import SEATS
from ajar.house.audit import speech
from ajar.house.database import Transaction
from ajar.house.privacy import marks


async def source_of(tx: Transaction, passage: str) -> str | None:
    """The whole utterance that holds `passage` verbatim, spacing aside.

    What she said with a member's message in view is private, and is not searched. Nor is
    an utterance hers alone if it repeats a member's words.
    """
    passage = " ".join(passage.split())
    for text in await speech.holding(tx, SEATS, passage):
        if passage in " ".join(text.split()) and not await marks.repeats_a_member(tx, text):
            return text
    return None
