"""The library: her channel, the residents' search, and the task that keeps its index."""

from functools import partial

from ajar.features.feature import Check, Context, Feature, Running, Task
from ajar.house.channel import Channel
from ajar.house.clock import Clock
from ajar.house.home import Home
from ajar.house.privacy.erasers import Eraser
from ajar.house.settings import Settings
from ajar.house.text import counted
from ajar.senses.library import index
from ajar.senses.library.shelf import Shelf

LOOK_SECONDS, START_SECONDS = 15, 30
REST = 4
"""After encoding, it rests so many times as long."""


async def channels(house: Context) -> list[Channel]:
    from ajar.engines import encoder
    from ajar.senses.library.channel import Library

    shelf = Shelf(house.home)
    await shelf.catch_up(START_SECONDS)
    return [Library(shelf, house.db, encoder.encode)]


def tasks(house: Running) -> dict[str, Task]:
    return {"Indexing the library": partial(index_some, Shelf(house.home), house.db.clock)}


async def index_some(shelf: Shelf, clock: Clock) -> float:
    from ajar.engines import encoder
    from ajar.senses.library import search

    if await shelf.read_some():
        return 0
    start = clock.elapsed()
    while not shelf.is_bare() and await search.add_meaning(shelf, encoder.encode_gently):
        if clock.elapsed() - start > LOOK_SECONDS / REST:
            break
    return max(LOOK_SECONDS, min(REST * (clock.elapsed() - start), 60))


def checks(home: Home, settings: Settings) -> dict[str, Check]:
    shelf = Shelf(home)

    async def check() -> str:
        await shelf.catch_up(START_SECONDS)
        books, waiting = await shelf.ask(index.books), await shelf.waiting()
        told = f"{counted(len(books), 'book')} on the shelf"
        if waiting:
            told += f", and {counted(len(waiting), 'file')} still to be read"
        if problems := await shelf.ask(index.left_out):
            told += f". {counted(len(problems), 'file')} left out: `ajar sense library` says why"
        return f"{told}."

    return {} if shelf.is_bare() else {"library files": check}


FEATURE = Feature(
    channels=channels,
    tasks=tasks,
    checks=checks,
    tools=["library"],
    eraser=Eraser(kept={"The names of the operator's files": "bookmarks.book"}),
)
