"""What a channel on her guide is. Reading one changes nothing: only her moves do."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol, runtime_checkable

from ajar.house.database import Transaction

TASTE_CHARACTERS = 200


@dataclass(frozen=True)
class Item:
    """One thing on a channel. It reaches her as quoted text, and only if she asks for it."""

    text: str
    source: str = ""
    """Who wrote it, for `ajar trace`. The channel's name stands in when it is empty."""
    key: str = ""
    """What tells it from the others for as long as it is offered. The text does by default."""
    from_member: bool = False
    """It holds a Discord member's message, so no prompt with it in is ever trained on."""
    lead: str = ""
    """For the house's own channels: its words before the text. They are never erased."""


@dataclass(frozen=True)
class Ready:
    taste: str
    """Her line on the guide, shortened to 200 characters."""
    items: Sequence[Item]
    """What `OPEN` delivers, newest first. Keep it bounded."""
    moves: Mapping[str, str] = field(default_factory=dict)
    """For an `Acting` channel: further verbs that are possible now, and what each would do."""
    closing: str = ""
    """From a `Choosing` channel: the house's words after the items, which are all delivered."""


@dataclass(frozen=True)
class Empty:
    note: str = ""
    moves: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class NotConnected:
    why: str


@dataclass(frozen=True)
class Broken:
    cause: str


Contents = Ready | Empty | NotConnected | Broken


class Channel(Protocol):
    @property
    def name(self) -> str:
        """One word in lower case."""

    @property
    def about(self) -> str:
        """A few unchanging words on what it carries."""

    async def read(self) -> Contents:
        """Called once a turn. An exception or a long wait shows the channel as broken."""


@runtime_checkable
class Acting(Protocol):
    """A channel of the house's own, on which her moves have effects."""

    async def act(self, tx: Transaction, verb: str, turn: int) -> None:
        """Carries out one of its `moves`, among the turn's effects. May raise `AjarError`."""


@runtime_checkable
class Choosing(Protocol):
    """A channel of the house's own that holds too much to give whole, and goes by her wish."""

    async def choose(self, ready: Ready, verb: str, wish: str) -> Contents:
        """What to deliver in place of what `read` gave. Called only once she has asked."""


@runtime_checkable
class Sealed(Protocol):
    """A channel of the house's own that needs to know what she has read."""

    async def opened(self, tx: Transaction, keys: Sequence[str]) -> None:
        """These items were whole in a prompt that her model answered."""
