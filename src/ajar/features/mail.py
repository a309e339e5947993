"""Sealed letters, and the envelope on her guide."""

from ajar.council.channels.mailbox import Mailbox
from ajar.features.feature import Context, Feature
from ajar.house.channel import Channel
from ajar.mailbox.forgetting import ERASER


async def channels(house: Context) -> list[Channel]:
    return [Mailbox(house.db, house.settings.council.name)]


FEATURE = Feature(
    channels=channels,
    commands=["asking.mail"],
    slash_commands=["mail"],
    eraser=ERASER,
)
