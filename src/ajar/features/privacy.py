"""Members' right to be forgotten."""

from functools import partial

from ajar.features.feature import Feature
from ajar.house.database import Database
from ajar.house.home import Home
from ajar.house.privacy import members
from ajar.house.privacy.erasers import Eraser
from ajar.upkeep import forgetting

FORGETTING_SECONDS = 1


async def forget(home: Home, db: Database) -> float:
    await forgetting.carry_out(home, db, running=True)
    return FORGETTING_SECONDS


FEATURE = Feature(
    tasks=lambda house: {"An erasure": partial(forget, house.home, house.db)},
    commands=["keeping.forget"],
    slash_commands=["privacy"],
    eraser=Eraser(
        held={"names": "SELECT name FROM members WHERE sender_id = ? AND name != ''"},
        take=members.take,
        taken="members.sender_id,name quoted_in_reasons.sender_id,phrase",
        kept={
            "Emptied once the erasure is made": "forgettings.sender_id,name erasure_notes.subject",
            "The house's own labels": "erasure_notes.id heard.source",
        },
    ),
)
