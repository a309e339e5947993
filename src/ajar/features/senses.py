"""The senses: a channel for each, and a poll for each that has sources."""

from functools import partial

from ajar.features.feature import Context, Feature, Running, Task
from ajar.house.channel import Channel
from ajar.senses import catalog
from ajar.senses.polling import keep_polling
from ajar.senses.sense import Sense, SenseChannel


async def channels(house: Context) -> list[Channel]:
    made = catalog.senses(house.home, house.settings, house.db.clock)
    return [SenseChannel(one, house.db) if isinstance(one, Sense) else one for one in made]


def tasks(house: Running) -> dict[str, Task]:
    return {
        f"The {sense.name} sense": partial(keep_polling, sense, house.db)
        for sense in catalog.senses(house.home, house.settings, house.db.clock)
        if isinstance(sense, Sense)
    }


FEATURE = Feature(
    validate=catalog.settings_of,
    channels=channels,
    tasks=tasks,
    tools=["culture"],
    commands=["sense"],
    slash_commands=["culture"],
)
