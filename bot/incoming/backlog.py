"""What Discord has told the bot and the database does not hold yet. It outlives a connection."""

from dataclasses import dataclass

import discord

from ajar.bot.faults import FORESEEN
from ajar.doors.backoff import Backoff
from ajar.house.bell import Bell
from ajar.house.clock import Clock


@dataclass(frozen=True)
class Gap:
    """Discord's events may have gone unheard, so its history must be searched."""

    id = 0


@dataclass(frozen=True)
class Arrived:
    id: int
    message: discord.Message


@dataclass(frozen=True)
class Edited:
    id: int
    message: discord.Message


@dataclass(frozen=True)
class Deleted:
    id: int


@dataclass(frozen=True)
class InDoubt:
    """A waiting letter or a remark that may have been edited or deleted during a gap."""

    id: int
    channel_id: int


Event = Gap | Arrived | Edited | Deleted | InDoubt


class Backlog:
    """Holds the latest news of each message, so a retry never undoes an edit or a deletion."""

    def __init__(self, clock: Clock) -> None:
        self._events: dict[int, Event] = {}
        self._backoff = Backoff(
            clock, "Mail from Discord is held up, and will be tried again", *FORESEEN
        )
        self._newest = 0
        self.first_heard: int | None = None
        """The first message that was written while the house ran."""
        self.bell = Bell()

    def heard(self, event: Gap | Arrived | Edited | Deleted) -> None:
        """Takes an event from the gateway."""
        held = self._events.get(event.id)
        if isinstance(event, Arrived):
            self.first_heard = self.first_heard or event.id
            self.reached(event.id)
            if isinstance(held, Arrived | Edited | Deleted):
                return
        elif isinstance(event, Edited) and isinstance(held, Arrived):
            event = Arrived(event.id, event.message)
        self._events[event.id] = event
        self._backoff.clear(event.id)
        self.bell.ring()

    def found(self, event: Arrived | InDoubt) -> None:
        """Takes an event from a search of history. What the gateway said meanwhile stands."""
        match event, self._events.get(event.id):
            case (_, None) | (Arrived(), InDoubt()):
                self._events[event.id] = event
            case Arrived(), Edited(id, message):
                self._events[id] = Arrived(id, message)

    def reached(self, message_id: int) -> None:
        """Notes that the gateway has told of a message with this id."""
        self._newest = max(self._newest, message_id)

    def next(self) -> Event | None:
        """A gap first, then messages from the oldest, and doubts when nothing else is due."""
        due = (event for event in self._events.values() if not self._backoff.wait(event.id))
        return min(due, key=lambda event: (isinstance(event, InDoubt), event.id), default=None)

    def done(self, event: Event) -> None:
        if self._events[event.id] is event:
            del self._events[event.id]
            self._backoff.clear(event.id)

    def failed(self, event: Event, error: Exception) -> None:
        if self._events[event.id] is event:
            self._backoff.failed(event.id, error)

    @property
    def handled(self) -> int:
        """The id up to which nothing is outstanding, or 0 while anything is."""
        return 0 if self._events else self._newest
