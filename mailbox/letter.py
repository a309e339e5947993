"""The types of mail."""

from dataclasses import dataclass
from typing import Literal, Self

State = Literal["waiting", "answered", "shelved", "withdrawn"]


@dataclass(frozen=True)
class Address:
    """Where a post goes. Only its door knows what `target` and `message` mean."""

    door: str
    target: str
    message: str | None = None
    """The one that the post replies to."""

    @classmethod
    def of_person(cls, sender_id: str) -> Self:
        """At any door, the target `@1234` is the sender `door:1234`, in private."""
        door, _, person = sender_id.partition(":")
        return cls(door, f"@{person}")

    def __init__(self, door=None, target=None, message=None, user_id=None) -> None:  # type: ignore[no-untyped-def]
        if user_id or isinstance(door, int):
            parts = "discord", f"@{user_id}" if user_id else str(door), target and str(target)
            door, target, message = parts
        self.__dict__.update(door=door, target=target, message=message)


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
