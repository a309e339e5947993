"""The database and its record, and the ways of reading them."""

from functools import partial

from ajar.council.oversight import force
from ajar.features.feature import Check, Feature
from ajar.house.audit import alarms, record
from ajar.house.clock import iso
from ajar.house.database import Database
from ajar.house.errors import AjarError
from ajar.house.home import Home
from ajar.house.privacy import forgetting
from ajar.house.privacy.erasers import Eraser, Scrub
from ajar.house.settings import Settings
from ajar.house.text import counted
from ajar.upkeep import damage
from ajar.upkeep.clock_watch import NOTICEABLE_SECONDS, mind_the_clock


def checks(home: Home, settings: Settings) -> dict[str, Check]:
    looks = {"database": _database, "clock": _clock, "alarms": _alarms}
    return {name: partial(look, home) for name, look in looks.items()}


async def _database(home: Home) -> str:
    async with Database.open(home.database_file) as db:
        await damage.check_file(db)
        async with db.read() as tx:
            unfinished = [*await forgetting.waiting(tx), *await forgetting.unswept(tx)]
        async with db.write() as tx:  # which shows that it can be written
            entries, _ = await record.head(tx)
    if unfinished:
        raise AjarError(f"{counted(len(unfinished), 'erasure')} unfinished. Run the house.")
    return f"It is sound. `ajar audit verify` checks the chain, which ends at entry {entries:,}."


async def _clock(home: Home) -> str:
    async with Database.open(home.database_file) as db, db.read() as tx:
        newest = await record.entries(tx, limit=1)
    if newest and newest[0].at > iso(tx.now + NOTICEABLE_SECONDS):
        raise AjarError(
            f"It is {iso(tx.now)} here, but the newest entry is from {newest[0].at}. "
            "If the clock is wrong, set it."
        )
    return f"It is {iso(tx.now)}."


async def _alarms(home: Home) -> str:
    async with Database.open(home.database_file) as db, db.read() as tx:
        sounding, paused_by = await alarms.sounding(tx), await force.paused_by(tx)
    if sounding:
        raise AjarError(" ".join(alarm.message for alarm in sounding))
    return "None is sounding." + (f" She is paused, by {paused_by}." if paused_by else "")


FEATURE = Feature(
    tasks=lambda house: {"Watching the clock": partial(mind_the_clock, house.db)},
    checks=checks,
    commands=["reading.look", "reading.audit", "reading.publish"],
    slash_commands=["look", "audit"],
    eraser=Eraser(
        taken="record_bodies.body texts.text",  # by `erasure.erase`, which keeps the chain whole
        scrubs=[Scrub("alarms", "message", form="alarm")],
        kept={
            "In the chain, so never a member's": "erasures.remains openings.layout"
            " packed_calls.subject,detail"
            " packed_errands.seat,model,purpose packed_facts.pattern packed_labels.path,source,lead"
            " packed_record.at,kind,actor,body_digest provenances.json record_bodies.salt"
            " record_head.hash texts.author,path",
            "The house's own labels": "alarms.cause spend.day,model write_paths.name",
        },
    ),
)
