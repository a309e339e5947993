"""Her memory of letters and of her own past: the encoder, and the indexes that it helps to fill."""

import asyncio
import logging
from functools import partial
from typing import TYPE_CHECKING

from ajar.features.feature import Context, Feature, Running, Task
from ajar.house.channel import Channel
from ajar.house.database import Database
from ajar.house.errors import AjarError
from ajar.house.home import Home
from ajar.house.text import counted

if TYPE_CHECKING:
    from ajar.house.search.index import Index

log = logging.getLogger(__name__)

LOOK_SECONDS = 2
BREATH_SECONDS = 0.1
"""Between two batches of words, so that a turn finds the database free."""
FETCH_AGAIN_SECONDS = 3600
WORDS_ALONE = (
    "Without the embedding model she recalls by words alone, refusals are not found, and no answer "
    "counts as consent."
)


def indexes() -> tuple["Index", ...]:
    from ajar.council.channels import history
    from ajar.mailbox import recall

    return recall.INDEX, history.INDEX


async def channels(house: Context) -> list[Channel]:
    from ajar.council.channels import history

    return [history.History(house.db, house.settings.council)]


def tasks(house: Running) -> dict[str, Task]:
    return {"Fetching the encoder": fetch, "Indexing her memory": partial(index_some, house.db)}


async def fetch() -> float | None:
    from ajar.engines import encoder

    try:
        await encoder.fetch()
    except AjarError as error:
        if not isinstance(error, encoder.NotHere):
            log.warning("%s %s", WORDS_ALONE, error)
        return FETCH_AGAIN_SECONDS
    return None


async def index_some(db: Database) -> float:
    """Words come first, since they are quick, and letters before her own past."""
    from ajar.engines import encoder

    for index in indexes():
        if await index.add_words(db):
            return BREATH_SECONDS
    for index in indexes():
        if await index.add_meaning(db, encoder.encode_gently):
            return 0
    return LOOK_SECONDS


async def _check(home: Home) -> str:
    from ajar.engines import encoder
    from ajar.house.search.index import HAS_MEANING

    try:
        await asyncio.to_thread(encoder.load)
    except encoder.NotHere as missing:
        cure = "A running house fetches it, unless AJAR_ENCODER is set."
        return f"{WORDS_ALONE} {missing} {cure}"
    except AjarError as error:
        raise AjarError(f"{WORDS_ALONE} {error}") from None
    async with Database.open(home.database_file) as db, db.read() as tx:
        left = sum([await index.backlog(tx, HAS_MEANING) for index in indexes()])
    behind = f" The running house has {counted(left, 'text')} left to index." if left else ""
    return f"She recalls by words and by meaning.{behind}"


FEATURE = Feature(
    channels=channels, tasks=tasks, checks=lambda home, _: {"memory": partial(_check, home)}
)
