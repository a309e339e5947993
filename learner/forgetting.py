"""Erases a person from the samples on adapters' cards. Nothing can take them out of the weights."""

from functools import partial

from ajar.house.database import Transaction
from ajar.house.privacy import erasure
from ajar.house.privacy.erasure import Clean


async def scrub(tx: Transaction, clean: Clean) -> None:
    await erasure.scrub(tx, partial(erasure.in_json, clean), "adapters", "card")
