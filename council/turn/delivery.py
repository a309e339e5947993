"""What `OPEN`, `SCAN` and `SKIP` put before her, in parts where it is too long."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from pydantic import BaseModel

from ajar.council.nova import Nova
from ajar.council.turn.guide import Line
from ajar.council.turn.moves import MAILBOX, Move
from ajar.engines.engine import Engine
from ajar.house.channel import Broken, Choosing, Item, Ready
from ajar.house.database import Transaction
from ajar.house.errors import StorageError
from ajar.house.prompts import text_store
from ajar.house.prompts.prompt import Block, cost, note, start_of
from ajar.house.prompts.write_paths import WritePath
from ajar.house.text import counted, one_line

BITE_ITEMS = 3
BITE_CHARACTERS = 120
CHOOSE_SECONDS = 30
_LEADS = {
    "OPEN": "You opened {}:",
    "SCAN": "You scanned {}. Here is a bite of it:",
    "SKIP": "You turned to what comes next on {}:",
}


class Cursor(BaseModel, frozen=True):
    """It goes by the items' keys, so that new arrivals do not shift it."""

    seen: tuple[str, ...] = ()
    within: str | None = None
    """The item whose first `offset` characters she has had."""
    offset: int = 0


@dataclass(frozen=True)
class Delivery:
    blocks: list[Block]
    cursor: Cursor | None = None
    """Where it stands once she has read this."""
    keys: list[str] = field(default_factory=list)
    """The items that end in this delivery."""


async def as_wished(nova: Nova, line: Line, move: Move, wish: str | None) -> Line:
    """The line with what bears on her wish, if its channel goes by that."""
    channel = next((one for one in nova.channels if one.name == line.name), None)
    if not (isinstance(channel, Choosing) and isinstance(line.contents, Ready)):
        return line
    try:
        async with asyncio.timeout(CHOOSE_SECONDS):
            contents = await channel.choose(line.contents, move.verb, wish or "")
    except StorageError:
        raise
    except Exception as error:
        contents = Broken(f"{type(error).__name__}: {error}")
    return replace(line, contents=contents)


def deliver(engine: Engine, move: Move, line: Line, cursor: Cursor, tokens: int) -> Delivery:
    if not isinstance(line.contents, Ready):
        return Delivery([note(f"You asked for {line.name}, but it has since become {line.state}.")])
    items, lead = line.contents.items, _LEADS[move.verb].format(line.name)
    if line.contents.closing:
        closing = note(line.contents.closing)
        start = cursor.model_copy(update={"seen": ()}) if move.verb == "SKIP" else Cursor()
        packed = _pack(engine, line.name, lead, items, start, tokens - cost(engine, closing), 0)
        if packed.keys:
            packed.blocks.append(closing)
        return Delivery(packed.blocks) if move.verb == "SCAN" else packed
    if move.verb == "SCAN":
        bites = items if line.name == MAILBOX else items[:BITE_ITEMS]
        bites = [replace(item, text=one_line(item.text, BITE_CHARACTERS)) for item in bites]
        return Delivery(_pack(engine, line.name, lead, bites, Cursor(), tokens, 0).blocks)
    if move.verb == "OPEN":
        packed = _pack(engine, line.name, lead, items, Cursor(), tokens, 0)
        if len(packed.keys) == len(items):  # or a small model asks for it again and again
            packed.blocks.append(note(f"That is all that {line.name} has for now."))
        return packed

    marks = {_mark(item) for item in items}
    cursor = cursor.model_copy(update={"seen": tuple(m for m in cursor.seen if m in marks)})
    unseen = [item for item in items if _mark(item) not in cursor.seen]
    unseen.sort(key=lambda item: _mark(item) != cursor.within)
    if not unseen:
        unseen, cursor = list(items), Cursor()
        lead = f"You had been through all of {line.name}, so it starts again:"
    return _pack(engine, line.name, lead, unseen[:1], cursor, tokens, len(unseen[1:]))


def _pack(
    engine: Engine,
    channel: str,
    lead: str,
    items: Sequence[Item],
    cursor: Cursor,
    tokens: int,
    more: int,
) -> Delivery:
    """As many whole items as fit, or else a part of the first. `more` others come after them."""
    blocks, seen = [note(lead)], list(cursor.seen)
    keys: list[str] = []
    tokens -= cost(engine, *blocks) + max(
        cost(engine, _up_to(10**7, 10**7)), cost(engine, _more(10**4, channel))
    )
    for item in items:
        offset = cursor.offset if _mark(item) == cursor.within else 0
        block = Block(
            WritePath.OPENED,
            item.source or channel,
            item.text[offset:],
            f"(continued from character {offset + 1})" if offset else item.lead,
            "quoted",
            item.from_member,
        )
        if cost(engine, block) > tokens and not keys:
            part = start_of(engine, block, tokens)
            offset += len(part.text)
            after = Cursor(seen=tuple(seen), within=_mark(item), offset=offset)
            return Delivery([*blocks, part, _up_to(offset, len(item.text))], after)
        tokens -= cost(engine, block)
        if tokens < 0:
            break
        blocks.append(block)
        keys.append(item.key or item.text)
        seen.append(_mark(item))
    if left := more + len(items) - len(keys):
        blocks.append(_more(left, channel))
    return Delivery(blocks, Cursor(seen=tuple(seen)), keys)


def _up_to(offset: int, length: int) -> Block:
    return note(f"(That is up to character {offset} of {length}. SKIP gives the rest.)")


def _more(left: int, channel: str) -> Block:
    return note(f"({counted(left, 'more item')} on {channel}. SKIP gives the next.)")


def _mark(item: Item) -> str:
    return text_store.fingerprint(item.key or item.text).hex()[:12]


async def cursor_of(tx: Transaction, channel: str) -> Cursor:
    stored = await tx.value("SELECT cursor FROM cursors WHERE channel = ?", channel)
    return Cursor.model_validate_json(stored or "{}")


async def move_cursor(tx: Transaction, channel: str, cursor: Cursor) -> None:
    await tx.run("INSERT OR REPLACE INTO cursors VALUES (?, ?)", channel, cursor.model_dump_json())
