"""The five senses as the house uses them. Importing this loads no numerical or network library."""

import asyncio
from typing import Any

from ajar.house.channel import Channel
from ajar.house.database import Database
from ajar.house.home import Home
from ajar.house.settings import Settings
from ajar.senses import headlines, weather
from ajar.senses.culture import Culture
from ajar.senses.outside import guarded, outside_channels
from ajar.senses.polling import keep_polling
from ajar.senses.powerline import channel as powerline
from ajar.senses.sense import Sense, SenseChannel
from ajar.senses.sky import Sky

__all__ = ["channels", "guarded", "outside_channels", "poll"]


def channels(home: Home, settings: Settings, db: Database) -> list[Channel]:
    return [
        *(SenseChannel(sense, db) for sense in _polled(home, settings)),
        Sky(settings.senses.place, db.clock),
        Culture(home),
    ]


async def poll(home: Home, settings: Settings, db: Database) -> None:
    """Runs until it is cancelled."""
    await asyncio.gather(*(keep_polling(sense, db) for sense in _polled(home, settings)))
    await asyncio.Event().wait()


def _polled(home: Home, settings: Settings) -> list[Sense[Any]]:
    senses = settings.senses
    return [powerline.sense(home, senses), weather.sense(senses), headlines.sense(senses)]
