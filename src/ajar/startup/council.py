"""Puts Nova together: her seats, her channels and her templates."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ajar.council import seats
from ajar.council.channels.history import History
from ajar.council.channels.house import HouseNotes
from ajar.council.channels.mailbox import Mailbox
from ajar.council.channels.offers import Offers
from ajar.council.channels.wire import Wire
from ajar.council.nova import Nova
from ajar.engines.adapters import Adaptable
from ajar.engines.caller import Model
from ajar.house.bell import Bell
from ajar.house.channel import Channel
from ajar.house.database import Database
from ajar.house.errors import UsageError
from ajar.house.home import Home
from ajar.house.prompts.templates import Templates
from ajar.house.settings import Settings
from ajar.senses import feature as senses
from ajar.startup import learning, resident_models


async def assemble(
    home: Home,
    settings: Settings,
    db: Database,
    models: Mapping[str, Model],
    added: Sequence[Channel] = (),
    bell: Bell | None = None,
) -> Nova:
    """`db` is opened as hers."""
    hers = {name: _apart(model) for name, model in models.items()}
    seated = {seat: hers[model] for seat, model in seats.assign(settings).items()}
    channels = [
        *channels_of(home, settings, db),
        await learning.doorstep(home, settings, db, seated),
    ]
    for channel in map(senses.guarded, added):
        if channel.name in {other.name for other in channels}:
            raise UsageError(f"There is a channel named {channel.name} already.")
        channels.append(channel)
    channels += senses.outside_channels({channel.name for channel in channels})
    templates = Templates(home, "council", name=settings.council.name)
    return Nova(db, settings, seated, channels, templates, bell or Bell())


def channels_of(home: Home, settings: Settings, db: Database) -> list[Channel]:
    """The house's own channels, but for the doorstep, which needs her engines."""
    name = settings.council.name
    return [
        Mailbox(db, name),
        History(db),
        Offers(db, name),
        Wire(db, _wire_targets(home, settings)),
        HouseNotes(db),
        resident_models.journal_channel(db, settings),
        *senses.channels(home, settings, db),
    ]


def _apart(model: Model) -> Model:
    """Her adapter must not reach a resident who shares the weights."""
    engine = model.engine
    return replace(model, engine=engine.apart()) if isinstance(engine, Adaptable) else model


def _wire_targets(home: Home, settings: Settings) -> dict[str, str]:
    targets = {"council": "the other seats of your council"}
    if settings.discord.shared_channel_id and home.secret("DISCORD_TOKEN"):
        targets["room"] = "the people in the shared room"
    return targets | resident_models.wire_targets(settings)
