"""Her diary, and the other ways in which people meet her. Its question is part of a cycle."""

from ajar.council.channels.diary import Diary
from ajar.features.feature import Context, Feature
from ajar.house.channel import Channel


async def channels(house: Context) -> list[Channel]:
    return [Diary(house.db)]


FEATURE = Feature(
    channels=channels, commands=["reading.story"], slash_commands=["members", "story"]
)
