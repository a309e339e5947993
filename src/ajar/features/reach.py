"""Reach: one approved question to a cloud model."""

from functools import partial

from ajar.features.feature import Feature
from ajar.house.database import Database
from ajar.house.privacy.erasers import Eraser
from ajar.reach import cards

EXPIRY_SECONDS = 60


async def expire_cards(db: Database) -> float:
    async with db.write() as tx:
        await cards.expire(tx)
    return EXPIRY_SECONDS


FEATURE = Feature(
    tasks=lambda house: {"Expiring Reach's cards": partial(expire_cards, house.db)},
    commands=["asking.reach"],
    slash_commands=["reach"],
    eraser=Eraser(kept={"An operator's, for minutes at most": "reach_cards.id,claim"}),
)
