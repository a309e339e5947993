"""The types of mail."""

from dataclasses import dataclass
from typing import Literal

State = Literal["waiting", "answered", "shelved", "withdrawn"]


@dataclass(frozen=True)
class Address:
    """Where on Discord a post goes: a channel, perhaps in reply to a message, or else a DM."""

    channel_id: int | None = None
    message_id: int | None = None
    user_id: int | None = None


@dataclass(frozen=True)
class Letter:
    """A letter from the outside. It has no body: only `reading.unseal` gives one."""

    id: int
    sender_id: str
    sender: str
    place: str
    at: float
    characters: int
    state: State
    shown_turn: int | None
    """When it was last put before her, even if that call failed."""
    seen: bool
    """She has had it as it now stands, and left it unanswered."""
    read_turn: int | None
    address: Address | None
    open: bool
    """Its sender lets her council hear it, once she has opened it."""
    private: bool
    """Nobody but its sender sees the place where it is answered: a DM, or the terminal."""
    answers: int | None
    """The post that it replies to. `shelf.replied_to` gives its text."""
