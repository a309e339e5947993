"""Joins the learner to the council and its engines: her doorstep, a bake, and the watch."""

import asyncio
import logging
from collections.abc import Callable, Mapping
from functools import partial

from ajar.council.channels.doorstep import Doorstep
from ajar.council.seats import EXECUTIVE, SEATS, assign
from ajar.engines.adapters import Adaptable
from ajar.engines.caller import Model
from ajar.features.feature import Context, Feature
from ajar.house.audit import alarms
from ajar.house.channel import Channel
from ajar.house.database import Database
from ajar.house.errors import AjarError, StorageError
from ajar.house.home import Home
from ajar.house.privacy.erasers import Eraser, Scrub
from ajar.house.settings import Settings
from ajar.learner import adapters, baking, corpus, seating
from ajar.learner.adapters import Baked
from ajar.learner.lora_file import RotaryOrder
from ajar.learner.order import Progress
from ajar.learner.process import Priority
from ajar.learner.source import CannotBake, Source, require_libraries

log = logging.getLogger(__name__)

LOOK_SECONDS = 60
PUT_OFF_SECONDS = 15 * 60
FAILED_SECONDS = 6 * 3600


async def channels(house: Context) -> list[Channel]:
    seated = {seat: house.models[name] for seat, name in assign(house.settings).items()}
    return [await doorstep(house.home, house.settings, house.db, seated)]


async def doorstep(
    home: Home, settings: Settings, db: Database, seats: Mapping[str, Model]
) -> Channel:
    """Her channel. If `db` is opened as hers, what she last chose is seated again."""
    executive = seats[EXECUTIVE].engine
    engines: list[Adaptable] = []
    cannot_bake = None
    try:
        if not isinstance(executive, Adaptable):
            raise _on_a_server()
        engines = [
            engine
            for engine in dict.fromkeys(model.engine for model in seats.values())
            if isinstance(engine, Adaptable) and engine.base.sha256 == executive.base.sha256
        ]
        Source.beside(executive.base.file)
        require_libraries()
    except CannotBake as obstacle:
        cannot_bake = obstacle.why
    channel = Doorstep(db, home, settings.council.name, engines, cannot_bake)
    async with db.read() as tx:
        hers = await tx.value("SELECT is_hers()")
    if hers:
        await channel.restore()
    return channel


async def bake(
    home: Home, settings: Settings, db: Database, low: Priority, show: Callable[[Progress], None]
) -> Baked:
    """Bakes for the executive's model. `low` applies unless the settings turn it off."""
    name = assign(settings)[EXECUTIVE]
    model, learner = settings.models[name], settings.learner
    if not model.local:
        raise _on_a_server()
    require_libraries()
    hers = await corpus.gather(db, SEATS, learner.rows)
    baking.require_enough(hers)  # before a model is fetched for nothing
    source, rotary = await asyncio.to_thread(_source_of, home, settings, name)
    priority = low if learner.low_priority else Priority.NORMAL
    recipe = baking.Recipe(source, learner.learning_rate, model.temperature, priority, rotary)
    return await baking.bake(home, db, hers, recipe, show)


async def watch(home: Home, settings: Settings, db: Database) -> float | None:
    """Bakes if she has said enough that is new, and says when it is worth looking again."""
    try:
        if settings.learner.automatic:
            await _bake_if_due(home, settings, db)
            return LOOK_SECONDS
    except CannotBake as obstacle:
        log.info("%s", obstacle)
    except baking.NotNow as error:
        log.warning("%s", error)
        return PUT_OFF_SECONDS
    except StorageError:
        raise
    except Exception as error:  # a bake takes long, so it is not tried again soon
        told = str(error) if isinstance(error, AjarError) else f"The bake failed: {error!r}."
        async with db.write() as tx:
            await alarms.sound(tx, adapters.ALARM, told)
        return FAILED_SECONDS
    async with db.write() as tx:  # no later bake will
        await alarms.clear(tx, adapters.ALARM)
    return None


async def _bake_if_due(home: Home, settings: Settings, db: Database) -> None:
    async with db.read() as tx:
        last = await adapters.newest(tx)
        said = await corpus.new_utterances(tx, SEATS, last.newest_call if last else 0)
    if said >= settings.learner.bake_after:
        baked = await bake(home, settings, db, Priority.BELOW_THIS_PROCESS, _log_progress)
        log.info("Adapter %d waits on the doorstep.", baked.id)


async def _check_files(home: Home) -> str:
    """The channel itself needs her weights, so only the running house can open it."""
    async with Database.open(home.database_file) as db, db.read() as tx:
        choice, newest = await seating.chosen(tx), await adapters.newest(tx)
    for baked in filter(None, (newest, choice.adapter if choice else None)):
        if flaw := baked.flaw(home, baked.base_sha256):
            raise AjarError(f"It is broken: {flaw}. Copy it from a backup, or run `ajar bake`.")
    return f"The file of adapter {newest.id} is whole." if newest else "It is empty."


def _log_progress(progress: Progress) -> None:
    if progress.done == 0:
        log.info("Baking an adapter: %s.", progress.stage.lower())


def _source_of(home: Home, settings: Settings, name: str) -> tuple[Source, RotaryOrder]:
    from ajar.engines.converting import rotary_order  # loads llama.cpp
    from ajar.engines.loading import model_files

    return Source.beside(model_files(home, settings, [name])[name]), rotary_order


def _on_a_server() -> CannotBake:
    return CannotBake(
        "the executive's model runs on a server",
        "An adapter needs a model that runs in this process: give that model a `repo`.",
    )


FEATURE = Feature(
    channels=channels,
    tasks=lambda house: {"The learner": partial(watch, house.home, house.settings, house.db)},
    checks=lambda home, _: {Doorstep.name: partial(_check_files, home)},
    commands=["asking.bake"],
    eraser=Eraser(
        scrubs=[Scrub("adapters", "card", form="json")],
        kept={"The house's": "adapter_seated.json adapters.sha256,base_sha256 bake_setback.cause"},
    ),
)
