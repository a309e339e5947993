"""Erases a person from the samples on adapters' cards. Nothing can take them out of the weights."""

from functools import partial

from house import erasure
from house.database import Transaction
from house.erasure import Clean


async def scrub(tx: Transaction, clean: Clean) -> None:
    await erasure.scrub(tx, partial(erasure.in_json, clean), "adapters", "card")
