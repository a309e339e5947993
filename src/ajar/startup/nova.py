"""Puts Nova together: her seats, her templates, and every feature's channels."""

from collections.abc import Sequence
from dataclasses import replace

from ajar.council import seats
from ajar.council.nova import Nova
from ajar.engines.adapters import Adaptable
from ajar.engines.caller import Model
from ajar.features import FEATURES, council
from ajar.features.feature import Context
from ajar.house.channel import Channel
from ajar.house.errors import UsageError
from ajar.senses.outside import guarded, outside_channels


async def assemble(house: Context, added: Sequence[Channel] = ()) -> Nova:
    """`house.db` is opened as hers."""
    house = replace(house, models={name: _apart(model) for name, model in house.models.items()})
    seated = {seat: house.models[name] for seat, name in seats.assign(house.settings).items()}
    channels = await channels_of(house)
    for channel in map(guarded, added):
        if channel.name in {other.name for other in channels}:
            raise UsageError(f"There is a channel named {channel.name} already.")
        channels.append(channel)
    channels += outside_channels(house.home, house.settings, {one.name for one in channels})
    templates = council.templates(house.home, house.settings)
    return Nova(house.db, house.settings, seated, channels, templates, house.bell)


async def channels_of(house: Context) -> list[Channel]:
    return [channel for feature in FEATURES for channel in await feature.channels(house)]


def _apart(model: Model) -> Model:
    """Her adapter must not reach a resident who shares the weights."""
    engine = model.engine
    return replace(model, engine=engine.apart()) if isinstance(engine, Adaptable) else model
