"""What a feature declares about its text columns, from which `forget` and `/privacy` follow."""

from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import astuple, dataclass, field
from typing import Any, Literal

from ajar.house.clock import iso
from ajar.house.database import Transaction
from ajar.house.home import Home


@dataclass(frozen=True)
class Person:
    """What the house has of someone, in one feature's tables or in all."""

    names: frozenset[str] = frozenset()
    letters: frozenset[int] = frozenset()
    sources: frozenset[str] = frozenset()
    """Of the blocks that may hold what they said."""
    texts: frozenset[int] = frozenset()
    """What a resident said to them alone."""
    wakes: frozenset[int] = frozenset()
    """Those that read them in the room. The rest is what residents sent out from these."""
    sent_letters: frozenset[int] = frozenset()
    post_keys: frozenset[str] = frozenset()
    answered_transmissions: frozenset[int] = frozenset()

    def __or__(self, other: "Person") -> "Person":
        return Person(*(a | b for a, b in zip(astuple(self), astuple(other), strict=True)))


@dataclass(frozen=True)
class Scrub:
    """A column in which someone else may have repeated them. Their name and words go from it."""

    table: str
    column: str
    where: str = "true"
    near: str = ""
    """The rows that were written with them in view, by a field of `Person`: `wake {wakes}`."""
    form: Literal["text", "json", "alarm", "key"] = "text"
    """An `alarm` may quote a fault or a refusal. A `key` cannot change, so its row is deleted."""


async def _nothing(tx: Transaction, sender_id: str) -> Person:
    return Person()


@dataclass(frozen=True, kw_only=True)
class Eraser:
    """Each text column is in some feature's `taken`, `scrubs` or `kept`, as `table.one,other`."""

    held: Mapping[str, str] = field(default_factory=dict)
    """For each part of a member's own export, a query that takes their id."""
    take: Callable[[Transaction, str], Awaitable[Person]] = _nothing
    """Erases what is theirs, by their id, and says what is left to follow."""
    taken: str = ""
    scrubs: Sequence[Scrub] = ()
    scrub_files: Callable[[Home, Callable[[str], str]], None] | None = None
    kept: Mapping[str, str] = field(default_factory=dict)
    """The columns that need no erasing, by the reason."""


async def held(tx: Transaction, erasers: Iterable[Eraser], sender_id: str) -> dict[str, list[Any]]:
    return {
        part: [
            {key: iso(value) if key == "at" else value for key, value in dict(row).items()}
            for row in await tx.rows(query, sender_id)
        ]
        for eraser in erasers
        for part, query in eraser.held.items()
    }


async def take(tx: Transaction, erasers: Iterable[Eraser], sender_id: str) -> Person:
    person = Person()
    for eraser in erasers:
        person |= await eraser.take(tx, sender_id)
    return person
