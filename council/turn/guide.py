"""Her menu of channels: one line for each, and the moves that are possible now."""

import asyncio
import hashlib
import logging
from collections.abc import Iterable
from dataclasses import dataclass, replace

from ajar.council.nova import Nova
from ajar.council.turn.moves import DELIVERING, MAILBOX, Move
from ajar.engines.engine import Engine
from ajar.house.audit.record import HOUSE
from ajar.house.channel import (
    TASTE_CHARACTERS,
    Broken,
    Channel,
    Contents,
    Empty,
    NotConnected,
    Ready,
)
from ajar.house.database import Transaction
from ajar.house.errors import StorageError
from ajar.house.prompts.prompt import Block, start_of
from ajar.house.prompts.write_paths import WritePath
from ajar.house.text import one_line

log = logging.getLogger(__name__)

READ_SECONDS = 10
ABSENT = "not connected: "


@dataclass(frozen=True)
class Line:
    name: str
    about: str
    contents: Contents
    muted: bool

    @property
    def special_moves(self) -> dict[Move, str]:
        """The channel's own moves, and what each would do."""
        offered = self.contents.moves if isinstance(self.contents, Ready | Empty) else {}
        return {
            Move.parse(verb if " " in verb else f"{verb} {self.name}"): meaning
            for verb, meaning in offered.items()
        }

    @property
    def moves(self) -> list[Move]:
        verbs = DELIVERING if isinstance(self.contents, Ready) else ()
        usual = [Move(verb, self.name) for verb in (*verbs, "UNMUTE" if self.muted else "MUTE")]
        return [*usual, *self.special_moves]

    @property
    def state(self) -> str:
        match self.contents:
            case Ready():
                return "ready"
            case Empty():
                return "empty"
            case NotConnected():
                return "not connected"
            case Broken():
                return "broken"

    def block(self, engine: Engine, tokens: int) -> Block:
        """The line as she reads it. A taste takes at most `tokens`, and ends in … if shortened.

        It has no bullet. Half of the time, a small model would begin its thought with another.
        """
        if self.muted:
            return Block(WritePath.DIAL, self.name, f"{self.name} (muted)", form="unordered")
        match self.contents:
            case Ready(taste=more) | Empty(note=more) | Broken(cause=more):
                more = one_line(more, TASTE_CHARACTERS)
            case NotConnected():
                more = ""  # how to connect it is the operator's business
        path = WritePath.ENVELOPE if self.name == MAILBOX else WritePath.TASTE
        block = Block(path, self.name, more, form="unordered")
        if (start := start_of(engine, block, tokens).text) != more:
            more = f"{start.rstrip()}…"
        if isinstance(self.contents, Ready | Broken) and self.name != MAILBOX:
            more = f"“{more.replace('”', '″')}”"
        told = more if isinstance(self.contents, Ready) else f"{self.state}. {more}".strip()
        # Described, a channel with nothing on it tempts a small model to make its contents up.
        about = f" ({self.about})" if isinstance(self.contents, Ready) or self.special_moves else ""
        return replace(block, text=f"{self.name}{about}: {told}")


@dataclass(frozen=True)
class Guide:
    lines: tuple[Line, ...]
    """In an order that is drawn anew for each cycle."""

    def __getitem__(self, channel: str) -> Line:
        gone = Line(channel, "", Broken("it is no longer installed"), muted=False)
        return next((line for line in self.lines if line.name == channel), gone)

    @property
    def moves(self) -> list[Move]:
        return [move for line in self.lines for move in line.moves]

    def blocks(self, engine: Engine) -> list[Block]:
        absent = [x.name for x in self.lines if x.state == "not connected" and not x.muted]
        tokens = engine.context // 4 // len(self.lines)
        blocks = [line.block(engine, tokens) for line in self.lines if line.name not in absent]
        shared = f"{ABSENT}{', '.join(absent)}."
        return blocks + [Block(WritePath.TASTE, HOUSE, shared, form="unordered")] * bool(absent)


async def read_guide(nova: Nova, shuffle: object) -> Guide:
    """Looks at every channel. The same `shuffle` gives the same order."""
    async with nova.db.read() as tx:
        silenced = await muted(tx)
    contents = await asyncio.gather(*map(look_at, nova.channels))
    lines = [
        Line(channel.name, channel.about, seen, channel.name in silenced)
        for channel, seen in zip(nova.channels, contents, strict=True)
    ]
    return Guide(tuple(shuffled(lines, shuffle)))


def shuffled(lines: Iterable[Line], shuffle: object) -> list[Line]:
    return sorted(lines, key=lambda x: hashlib.sha256(f"{shuffle} {x.name}".encode()).digest())


async def look_at(channel: Channel) -> Contents:
    try:
        async with asyncio.timeout(READ_SECONDS):
            return await channel.read()
    except StorageError:
        raise
    except TimeoutError:
        return Broken(f"it gave no answer in {READ_SECONDS} s")
    except Exception as error:
        log.debug("The channel %s failed", channel.name, exc_info=True)
        return Broken(f"{type(error).__name__}: {error}")


async def muted(tx: Transaction) -> list[str]:
    return [row["channel"] for row in await tx.rows("SELECT channel FROM mutes")]


async def set_muted(tx: Transaction, channel: str, *, muted: bool) -> None:
    if muted:
        await tx.run("INSERT OR IGNORE INTO mutes VALUES (?)", channel)
    else:
        await tx.run("DELETE FROM mutes WHERE channel = ?", channel)
