"""Carries out requests to be forgotten: one transaction through every package, then a sweep."""

import asyncio
import difflib
from functools import partial
from itertools import chain

from ajar.council import forgetting as council
from ajar.house.database import Database, Transaction
from ajar.house.database.files import older_copies
from ajar.house.errors import AjarError, StorageError
from ajar.house.home import Home
from ajar.house.privacy import by_operators, erasers, erasure, erasure_log, forgetting, members
from ajar.house.privacy.erasers import Person
from ajar.house.privacy.following import follow
from ajar.house.privacy.forgetting import Request
from ajar.house.text import one_line
from ajar.mailbox import deletion, intake
from ajar.residents import forgetting as residents
from ajar.upkeep import copies

DELETIONS_SLOWER = 10
"""Letters are deleted far more often than people are forgotten, so their sweeps are rarer."""


async def identify(tx: Transaction, sender: str) -> str:
    """From an id, a bare Discord id or a name. An id wins, since anyone can take it as a name."""
    known, given = await members.everyone(tx), one_line(sender, 200)
    name = one_line(sender, intake.NAME_CHARACTERS)
    found = {id_ for id_, _ in known if id_ in (given, f"discord:{given}")}
    found = found or {id_ for id_, called in known if name and called == name}
    if len(found) > 1:
        raise AjarError(
            f"Several people are called {given}. Give an id: {', '.join(sorted(found))}."
        )
    if not found:
        spelt = {called.casefold(): called for _, called in known if called}
        alike = [spelt[near] for near in difflib.get_close_matches(name.casefold(), spelt)]
        hint = f" Did you mean {' or '.join(alike)}?" if alike else ""
        raise AjarError(f"Nothing is stored under the name or id “{given}”.{hint}")
    return found.pop()


async def carry_out(home: Home, db: Database, *, running: bool) -> None:
    """Does what can be done now. It waits for a wake, and for the council if it is `running`."""
    await erasure_log.catch_up(home, db)
    async with db.read() as tx:
        due = await _due(tx, home, running)
    while due:
        async with db.write() as tx:
            if due := await _due(tx, home, running):
                await _erase(tx, home, due[0])
    async with db.read() as tx:
        deleted = await deletion.unfinished(tx)
    if deleted:
        async with db.write() as tx:
            await deletion.finish(tx, deleted)
    await erasure_log.catch_up(home, db)
    copies.tidy(home)
    await _sweep(home, db)


async def _sweep(home: Home, db: Database) -> None:
    async with db.read() as tx:
        requests = await forgetting.unswept(tx)
        apart = 0 if requests else DELETIONS_SLOWER * await forgetting.pace(tx)
        letters = await deletion.unswept(tx, apart)
    if requests or letters:
        async with db.write() as tx:
            await erasure.merge_indexes(tx)
        await db.sweep()
        await copies.erase_from_all(home, carry_out)
        async with db.write() as tx:
            await deletion.swept(tx, letters)
            for request in requests:
                await forgetting.swept(tx, request)


async def _due(tx: Transaction, home: Home, running: bool) -> list[Request]:
    """A turn, cycle or wake in progress would store again what it has read already."""
    waiting = await forgetting.waiting(tx)
    if waiting and ((running and await council.is_busy(tx)) or await residents.is_busy(tx, home)):
        return [request for request in waiting if request.is_overdue(tx.now)]
    return waiting


async def _erase(tx: Transaction, home: Home, request: Request) -> None:
    from ajar.features import ERASERS  # one of which runs this

    sender_id = request.sender_id
    await intake.withdraw_all(tx, sender_id)
    held = chain(*(await erasers.held(tx, ERASERS, sender_id)).values())
    said = [(one.get("at", ""), one.get("text") or one.get("words") or "") for one in held]
    await by_operators.note(tx, sender_id, said)
    quoted = await by_operators.take(tx, sender_id)
    person = await erasers.take(tx, ERASERS, sender_id)
    others = await members.names(tx)
    # Anyone can take any name, so a new one counts only if it is nobody else's, and only for
    # those who have left something here.
    if request.name and person.names and request.name not in others:
        person |= Person(frozenset([request.name]))
    names = person.names
    if sender_id.startswith("discord:"):  # a mention holds their id
        person |= Person(frozenset([sender_id.removeprefix("discord:")]))

    found = await follow(tx, person, others, quoted)
    clean, near = found.everywhere.apply, found.near_them.apply
    unechoed = partial(erasure.without, found.echoes, clean)
    fields = {field: erasure.among(values) for field, values in vars(person).items()}
    for target in (target for eraser in ERASERS for target in eraser.scrubs):
        if target.near:
            await erasure.scrub(tx, near, target, target.near.format_map(fields))
        await erasure.scrub(tx, unechoed if target.form == "alarm" else clean, target)
    try:
        for scrub_files in filter(None, (eraser.scrub_files for eraser in ERASERS)):
            await asyncio.to_thread(scrub_files, home, clean)
    except OSError as error:
        raise StorageError(f"Cannot erase from {error.filename}: {error.strerror}.") from None
    facts = {
        "letters": len(person.letters),
        "common_name": not names <= found.everywhere.names,
        "older_copies": len(older_copies(home.database_file)),
    }
    first = dict.fromkeys(await erasure.entries_from(tx, person.wakes), near)
    bodies = await erasure.cleaned_bodies(tx, unechoed, first)
    await forgetting.erased(tx, request, await erasure.erase(tx, found.left, bodies, facts))
