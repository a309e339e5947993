"""The types of mail."""

from dataclasses import dataclass
from typing import Literal, Self

from ajar.house.messages import ENGLISH, say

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
    language: str
    """That in which the house tells its sender what became of it."""
    burst: int | None
    """The first of the quick messages that it is one of."""
    answered_with: int | None
    """The later one of those whose reply answers it too."""

    @property
    def standing(self) -> str:
        """Its state, in words for its sender."""
        return self.standing_in(ENGLISH)

    def standing_in(self, language: str) -> str:
        key: str = self.state
        match self.state:
            case "waiting" if self.shown_turn is not None:
                key = "seen" if self.seen else "shown"
            case "answered" if self.answered_with:
                key = "together"
            case "withdrawn" if self.shown_turn is not None:
                key = "opened"
        return say(language, f"standing.{key}")
