"""A scratch house in which every channel is ready, for measuring the dial and the engine.

Nothing said in it is hers or reaches her: its database is thrown away. Only spend is kept.
"""

import tempfile
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ajar.council import seats
from ajar.council.channels.mailbox import SHELVING
from ajar.council.nova import Nova
from ajar.engines.loading import loaded, model_files
from ajar.features.feature import Context
from ajar.house.audit import spend
from ajar.house.channel import Item, Ready
from ajar.house.database import Database
from ajar.house.home import Home
from ajar.house.prompts.templates import Templates
from ajar.house.settings import Settings
from ajar.house.threads import detached
from ajar.startup.nova import channels_of

TASTES = {
    "mailbox": '2 sealed letters from "Ada", "Tom"',
    "powerline": "The grid hums at 49.987 Hz, a little lower than before",
    "weather": "9 °C, overcast, a light wind",
    "headlines": "Port workers vote to end their strike",
    "sky": "Night. A waxing moon, and Jupiter is up",
    "journal": "3 entries, the newest on rivers",
    "culture": "12 lines, the newest from an operator",
    "library": "40 books. The next is The Voyage of the Beagle, by Charles Darwin.",
    "history": "4 deep cycles so far",
    "diary": "Mute this, and you are not asked for a page.",
    "offers": "1 offer, the newest from Sage",
    "doorstep": "Adapter 1 is on, at 50% strength.",
    "wire": "1 sealed return from council",
    "house": "notes from the house, and no alarm",
}
# More than one real turn would offer, so that every verb can be wished for.
_MOVES: Mapping[str, Mapping[str, str]] = {
    "mailbox": SHELVING,
    "offers": {"TAKE": "accept offer 1 as your new seed"},
    "doorstep": {
        "DEEPEN": "put the adapter on, or make it stronger",
        "HOLD": "keep things as they are",
        "LESSEN": "make the adapter weaker",
        "SHED": "remove the adapter, and take it off",
    },
    "wire": {
        "SEND council": "send a message to the other seats of your council",
        "SEND room": "send a message to the people in the shared room",
        "SEND sage": "send a message to Sage, who lives here too",
    },
}


@dataclass(frozen=True)
class Staged:
    """A real channel's name and description, with made-up contents."""

    name: str
    about: str

    async def read(self) -> Ready:
        taste = TASTES.get(self.name, self.about)
        return Ready(taste, [Item(taste)], _MOVES.get(self.name, {}))


@asynccontextmanager
async def scratch_nova(home: Home, settings: Settings) -> AsyncIterator[Nova]:
    """With `home`'s templates, and the executive's model in every seat."""
    needed = [seats.assign(settings)[seats.EXECUTIVE]]
    files = await detached(partial(model_files, home, settings, needed), "fetch")
    with tempfile.TemporaryDirectory() as folder:
        async with (
            Database.open(Path(folder) / "house.db", hers=True) as db,
            loaded(home, settings, needed, files, db.clock) as models,
            AsyncExitStack() as stack,
        ):
            model = models[needed[0]]
            if model.settings.prices:
                real = await stack.enter_async_context(Database.open(home.database_file))
                await stack.enter_async_context(spend.charged_to(real, db, model.name))
            real_channels = await channels_of(
                Context(home, settings, db, dict.fromkeys(settings.models, model))
            )
            yield Nova(
                db,
                settings,
                dict.fromkeys(seats.SEATS, model),
                [Staged(channel.name, channel.about) for channel in real_channels],
                Templates(home, "council", name=settings.council.name),
            )
