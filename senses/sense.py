"""What a polled sense is, and its channel, which says when its readings are stale."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Generic, TypeVar

from pydantic import BaseModel, Field

from ajar.house.channel import Broken, Contents, Empty, Item, NotConnected, Ready
from ajar.house.clock import spoken
from ajar.house.database import Database, Transaction
from ajar.house.text import one_line
from ajar.senses import kept
from ajar.senses.kept import Standing

STALE_AFTER_PERIODS = 3

Period = Annotated[float, Field(ge=60, le=86_400, strict=True)]
"""The seconds between two polls."""

R = TypeVar("R", bound=BaseModel)


@dataclass(frozen=True)
class Source(Generic[R]):
    key: str
    """Holds every setting that the readings depend on, so that a change starts them afresh."""
    label: str
    """What she and the log may be told. A whole address may hold a token."""
    fetch: Callable[[R | None, float], Awaitable[R]]
    """Given the last reading and the time. It returns that reading if nothing has changed."""


@dataclass(frozen=True)
class Sense(Generic[R]):
    name: str
    about: str
    needs: str
    """What to set, while it has no source."""
    sources: Sequence[Source[R]]
    seconds: float
    reading: type[R]
    tell: Callable[[list[R]], Ready | Empty]
    """Given the readings of one source after another, each one's newest first."""
    keep: int = 1
    on_the_web: bool = False
    """Then `ajar doctor` tries each source."""

    async def readings(self, tx: Transaction, source: Source[R]) -> list[R]:
        return [self.reading.model_validate_json(b) for b in await kept.readings(tx, source.key)]


class SenseChannel(Generic[R]):
    """Reads what the poll has kept: one query a turn, and more only when there is news."""

    def __init__(self, sense: Sense[R], db: Database) -> None:
        self.name, self.about = sense.name, sense.about
        self._sense, self._db = sense, db
        self._told: Ready | Empty = Empty()
        self._told_of: list[int | None] = []

    async def read(self) -> Contents:
        sense = self._sense
        if not sense.sources:
            return NotConnected(sense.needs)
        async with self._db.read() as tx:
            known = await kept.standings(tx, sense.name)
            standings = [known.get(source.key, Standing()) for source in sense.sources]
            newest = [standing.newest for standing in standings]
            if any(newest) and newest != self._told_of:
                readings = [r for s in sense.sources for r in await sense.readings(tx, s)]
                self._told, self._told_of = sense.tell(readings), newest
        oldest_fresh = tx.now - STALE_AFTER_PERIODS * sense.seconds
        troubles = {
            source: (standing.heard_at, cause)
            for source, standing in zip(sense.sources, standings, strict=True)
            if (cause := _trouble(standing, oldest_fresh))
        }
        told = self._told if any(newest) else Empty("No reading yet.")
        return _with_troubles(told, troubles, len(sense.sources))


def _trouble(standing: Standing, oldest_fresh: float) -> str | None:
    late = standing.heard_at is not None and standing.heard_at < oldest_fresh
    return standing.failure or ("It has not been read since." if late else None)


def _with_troubles(
    told: Ready | Empty, troubles: dict[Source[R], tuple[float | None, str]], sources: int
) -> Contents:
    if not troubles:
        return told
    notes = [
        Item(
            f"{source.label} is {'broken' if at is None else f'stale since {spoken(at)}'}. {cause}",
            key=f"trouble {number}",
        )
        for number, (source, (at, cause)) in enumerate(troubles.items())
    ]
    if isinstance(told, Empty):
        return Broken(" ".join(f"{s.label}: {cause}" for s, (_, cause) in troubles.items()))
    if len(troubles) < sources:
        taste = f"{one_line(told.taste, 160)} ({len(troubles)} of {sources} sources failing)"
        return Ready(taste, [*told.items, *notes])
    at, cause = max((at, cause) for at, cause in troubles.values() if at is not None)
    taste = f"Stale since {spoken(at)}. {one_line(cause, 100)} Then: {told.taste}"
    return replace(told, taste=taste, items=[*notes, *told.items])
