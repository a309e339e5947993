"""What Discord has told the bot and the database does not hold yet. It outlives a connection."""

import heapq
from dataclasses import dataclass

import discord

from ajar.bot.faults import FORESEEN
from ajar.doors.backoff import Backoff
from ajar.house.bell import Bell
from ajar.house.clock import Clock


@dataclass(frozen=True)
class Gap:
    """Discord's events may have gone unheard, so its history must be searched."""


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
class ChannelDeleted:
    """Or a thread. Discord tells of none of the messages that went with it."""

    channel_id: int


@dataclass(frozen=True)
class InDoubt:
    """A channel's stored messages, up to this one, may have been edited or deleted in a gap."""

    channel_id: int
    newest: int


Event = Gap | Arrived | Edited | Deleted | ChannelDeleted | InDoubt
Rank = tuple[int, ...]


def _rank(event: Event) -> Rank:
    """A gap first, then messages from the oldest, and last the doubts, from the newest."""
    match event:
        case Gap():
            return 0, 0
        case ChannelDeleted():
            return 2, event.channel_id
        case InDoubt():
            return 3, -event.newest, event.channel_id
    return 1, event.id


class Backlog:
    """Holds the latest news of each message, so a retry never undoes an edit or a deletion."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._events: dict[Rank, Event] = {}
        # Two heaps, so that an event costs the same in a burst. Both may hold stale ranks.
        self._due: list[Rank] = []
        self._retries: list[tuple[float, Rank]] = []
        self._resting: set[Rank] = set()
        self._backoff = Backoff(
            clock, "Mail from Discord is held up, and will be tried again", *FORESEEN
        )
        self._newest = 0
        self.first_heard: int | None = None
        """The first message that was written while the house ran."""
        self.bell = Bell()

    def heard(self, event: Event) -> None:
        """Takes the latest news."""
        held = self._events.get(_rank(event))
        if isinstance(event, Arrived):
            self.first_heard = self.first_heard or event.id
            self.reached(event.id)
            if held:
                return
        elif isinstance(event, Edited) and isinstance(held, Arrived):
            event = Arrived(event.id, event.message)
        self._add(event)

    def found(self, event: Arrived) -> None:
        """Takes a message from a search of history. What the gateway said meanwhile stands."""
        match self._events.get(_rank(event)):
            case None:
                self._add(event)
            case Edited(id, message):
                self._add(Arrived(id, message))

    def reached(self, message_id: int) -> None:
        """Notes that the gateway has told of a message with this id."""
        self._newest = max(self._newest, message_id)

    def next(self) -> Event | None:
        while self._retries and self._retries[0][0] <= self._clock.elapsed():
            self._wake(heapq.heappop(self._retries)[1])
        while self._due and (self._due[0] not in self._events or self._due[0] in self._resting):
            heapq.heappop(self._due)
        return self._events[self._due[0]] if self._due else None

    def done(self, event: Event) -> None:
        if self._events[rank := _rank(event)] is event:
            del self._events[rank]
            self._backoff.clear(rank)

    def failed(self, event: Event, error: Exception) -> None:
        if self._events[rank := _rank(event)] is event:
            self._backoff.failed(rank, error)
            self._resting.add(rank)
            heapq.heappush(self._retries, (self._clock.elapsed() + self._backoff.wait(rank), rank))

    def is_overdue(self, message: discord.Message) -> bool:
        return self._backoff.is_longest(_rank(Arrived(message.id, message)))

    @property
    def handled(self) -> int:
        """The id up to which nothing is outstanding, or 0 while anything is."""
        return 0 if self._events else self._newest

    def _add(self, event: Event) -> None:
        self._events[rank := _rank(event)] = event
        self._backoff.clear(rank)
        self._wake(rank)
        self.bell.ring()

    def _wake(self, rank: Rank) -> None:
        self._resting.discard(rank)
        heapq.heappush(self._due, rank)
