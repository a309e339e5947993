"""Nova's seats, and the channels that carry her own affairs."""

from ajar.council import seats
from ajar.council.channels.house import HouseNotes
from ajar.council.channels.offers import Offers
from ajar.council.channels.wire import Wire
from ajar.council.forgetting import ERASER
from ajar.features.feature import Context, Feature
from ajar.house.channel import Channel
from ajar.house.home import Home
from ajar.house.prompts.templates import Templates
from ajar.house.settings import Settings


def templates(home: Home, settings: Settings) -> Templates:
    return Templates(home, "council", name=settings.council.name)


def wire_targets(home: Home, settings: Settings) -> dict[str, str]:
    targets = {"council": "the other seats of your council"}
    if settings.discord.shared_channel_id and home.secret("DISCORD_TOKEN"):
        targets["room"] = "the people in the shared room"
    return targets | {k: f"{settings.name_of(k)}, who lives here too" for k in settings.residents}


async def channels(house: Context) -> list[Channel]:
    db, targets = house.db, wire_targets(house.home, house.settings)
    return [Offers(db, house.settings.council.name), Wire(db, targets), HouseNotes(db)]


FEATURE = Feature(
    validate=seats.assign,
    models=lambda settings: seats.assign(settings).values(),
    templates=templates,
    channels=channels,
    wiring=lambda _, settings: {
        "name": settings.council.name,
        "seats": seats.assign(settings),
        "rhythm": settings.rhythm,
    },
    commands=["keeping.run", "asking.force", "asking.quote"],
    slash_commands=["force", "quote"],
    eraser=ERASER,
)
