"""A door is a place where people write to the house and read its posts."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

from ajar.house.database import Database
from ajar.house.home import Home
from ajar.house.settings import Settings
from ajar.mailbox.letter import Address
from ajar.mailbox.outbox import Post


@dataclass(frozen=True)
class Doorway:
    """What a door is given."""

    home: Home
    settings: Settings
    db: Database
    awake: asyncio.Event = field(default_factory=asyncio.Event)
    """Set by the house when its models are loaded."""
    ready: asyncio.Event = field(default_factory=asyncio.Event)
    """For the door to set once it works. Nova's start waits a little for that."""


class Undeliverable(Exception):
    """Another try would fail too, or could post it twice."""


class Door(Protocol):
    name: str
    """The `door` of its addresses."""
    operators: Sequence[Address]
    """Alarms go to the first of these, and to the last if that refuses them."""

    async def attend(self, doorway: Doorway) -> None:
        """Hands what people write to `intake.receive`. The house stops when this ends."""

    async def deliver(self, post: Post, text: str) -> None:
        """After any error but `Undeliverable`, and after a crash, it is called again."""
