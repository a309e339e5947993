"""The senses: a channel for each, and a poll for each that has sources."""

from functools import partial
from typing import Any

from ajar.features.feature import Check, Context, Feature, Running, Task
from ajar.house.channel import Channel
from ajar.house.clock import Clock
from ajar.house.errors import AjarError
from ajar.house.home import Home
from ajar.house.privacy.erasers import Eraser
from ajar.house.settings import Settings
from ajar.senses import catalog, forgetting
from ajar.senses.polling import keep_polling
from ajar.senses.sense import Sense, SenseChannel, Source


async def channels(house: Context) -> list[Channel]:
    made = catalog.senses(house.home, house.settings, house.db.clock)
    return [_channel(one, house) if isinstance(one, Sense) else one for one in made]


def _channel(sense: Sense[Any], house: Context) -> Channel:
    from ajar.engines import encoder
    from ajar.senses.articles.channel import Headlines

    if sense.name != "headlines":
        return SenseChannel(sense, house.db)
    return Headlines(sense, house.db, encoder.encode, catalog.settings_of(house.settings).articles)


def tasks(house: Running) -> dict[str, Task]:
    return {
        f"The {sense.name} sense": partial(keep_polling, sense, house.db)
        for sense in catalog.senses(house.home, house.settings, house.db.clock)
        if isinstance(sense, Sense)
    }


def checks(home: Home, settings: Settings) -> dict[str, Check]:
    clock = Clock()

    async def check(source: Source[Any]) -> str:
        try:
            await source.fetch(None, clock.now())
        except AjarError as error:
            raise AjarError(f"{source.label}: {error}") from None
        return f"{source.label} answers."

    return {
        f"{sense.name} {number}": partial(check, source)
        for sense in catalog.senses(home, settings, clock)
        if isinstance(sense, Sense) and sense.on_the_web
        for number, source in enumerate(sense.sources, 1)
    }


FEATURE = Feature(
    validate=catalog.settings_of,
    channels=channels,
    tasks=tasks,
    checks=checks,
    tools=["culture"],
    commands=["measuring.sense"],
    slash_commands=["culture"],
    eraser=Eraser(
        scrub_files=forgetting.scrub,
        kept={"From outside": "sense_readings.source,body sense_sources.source,sense,failure"},
    ),
)
