"""Notices a change to a resident's setup, and whether she had been consulted about it."""

import json
from collections.abc import Mapping

from ajar.house.audit import record
from ajar.house.database import Transaction
from ajar.house.settings import Settings
from ajar.residents.consults import About, in_words, use_up


async def notice(
    tx: Transaction, settings: Settings, resident: str, setup: Mapping[About, object], cycle: int
) -> None:
    """Logs whatever differs from her last setup. One answer covers one change to one thing."""
    now = {about: record.digest(value) for about, value in setup.items()}
    stored = await tx.value("SELECT digests FROM setups WHERE resident = ?", resident)
    await tx.run(
        "INSERT INTO setups (resident, digests) VALUES (?, ?)"
        " ON CONFLICT DO UPDATE SET digests = excluded.digests",
        resident,
        record.canonical(now),
    )
    changed = [about for about in now if stored and json.loads(stored)[about] != now[about]]
    covered = [about for about in changed if await use_up(tx, resident, about)]
    told = []
    for consulted in (True, False):
        if what := [in_words(about) for about in changed if (about in covered) == consulted]:
            facts = {"cycle": cycle, "changed": what, "consulted": consulted}
            facts |= {"resident": settings.name_of(resident), "section": resident}
            await record.append(tx, record.Kind.CHANGE, record.HOUSE, facts)
            told.append(
                f"After {settings.council.name}'s cycle {cycle}, your {' and '.join(what)} changed."
                f" You were {'' if consulted else 'not '}consulted."
            )
    if told:
        await tx.run(
            "UPDATE setups SET last_change = ? WHERE resident = ?", " ".join(told), resident
        )


async def last(tx: Transaction, resident: str) -> str | None:
    told: str | None = await tx.value("SELECT last_change FROM setups WHERE resident = ?", resident)
    return told
