"""Puts Nova together: her seats, her channels and her templates."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ajar import learning, residence
from council import seats
from council.channels.history import History
from council.channels.house import House
from council.channels.mailbox import Mailbox
from council.channels.offers import Offers
from council.channels.wire import Wire
from council.nova import Nova
from engines.adapters import Adaptable
from engines.caller import Model
from house.bell import Bell
from house.channel import Channel
from house.database import Database
from house.errors import UsageError
from house.home import Home
from house.settings import Settings
from house.templates import Templates
from senses import wiring as senses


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
        House(db),
        residence.journal_channel(db, settings),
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
    return targets | residence.wire_targets(settings)
