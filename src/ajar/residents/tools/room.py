"""The room as a resident reads it: what waits for her, after the latest talk."""

import sqlite3

from ajar.engines.fitting import NOTE_TOKENS, Space
from ajar.house.clock import spoken
from ajar.house.database import Transaction
from ajar.house.prompts.prompt import Block, note
from ajar.house.prompts.write_paths import WritePath
from ajar.house.settings import Settings
from ajar.house.text import counted
from ajar.residents.room import confidant, folded
from ajar.residents.tools.tool import Use, tool
from ajar.residents.wakes import Wake

LATEST = 20
LATEST_POSTS = 3
PRIVATE = "That was said in private. Your final text goes to its sender alone, as your answer."


@tool(reads=True)
async def read_room(use: Use) -> list[Block]:
    async with use.commit() as tx:
        return await _read(tx, use.her.settings, use.wake, use.space)


async def _read(tx: Transaction, settings: Settings, wake: Wake, space: Space) -> list[Block]:
    """Each member's message is a block of its own, and the wake is marked as having heard them."""
    space.tokens -= NOTE_TOKENS
    waiting = await tx.rows(
        "SELECT room_messages.*, coalesce(here.read_to, room_messages.read_to) AS start"
        " FROM room_messages LEFT JOIN room_readings here ON message = id AND wake = ?"
        " WHERE waiting AND addressee = ? ORDER BY id",
        wake.id,
        wake.resident,
    )
    # The oldest decides: one member's private messages, or those that the room has seen.
    whose = await confidant(tx, wake.id)
    if not whose and waiting and waiting[0]["private"] and wake.destination != "consult":
        whose = waiting[0]["sender_id"]
    later = [row for row in waiting if (row["sender_id"] if row["private"] else None) != whose]
    waiting = [r for r in waiting if r not in later and r["start"] < len(folded(r["text"]))]
    told = [note(f"({counted(len(later), 'other message')} for a later wake.)")] if later else []
    told += [note(PRIVATE)] if whose else []
    told = space.whole(*told)
    hers, left = [], len(waiting)
    for row in waiting:
        start = row["start"]
        name, where = f"{row['sender']}: ", "To you, continued" if start else "To you"
        block = _message(row, name + folded(row["text"])[start:], where)
        if not (shown := space.fitted(block)):
            break
        hers.append(shown[0])
        await _heard(tx, wake, row, start + max(len(shown[0].text) - len(name), 0))
        if shown != [block]:
            break
        left -= 1
    if left:
        more = note(f"({counted(left, 'message')} to you still to read. Call again.)")
        return [*hers, more, *told]
    latest = await _latest(tx, settings, wake, space)
    return [*latest, *hers, *told] or [note("Nobody has spoken.")]


async def _latest(tx: Transaction, settings: Settings, wake: Wake, space: Space) -> list[Block]:
    """As many of the newest messages and residents' posts as fit, oldest first."""
    messages = await tx.rows(
        "SELECT * FROM room_messages WHERE NOT waiting AND coalesce(addressee, ?1) = ?1"
        " AND (NOT private OR sender_id = ?3) ORDER BY id DESC LIMIT ?2",
        wake.resident,
        LATEST,
        await confidant(tx, wake.id),
    )
    posts = await tx.rows(
        "SELECT at, resident, text, heard_member FROM wakes"
        " WHERE posted_mark IS NOT NULL ORDER BY id DESC LIMIT ?",
        LATEST_POSTS,
    )
    blocks: list[Block] = []
    share = max(space.tokens // 3, 3 * NOTE_TOKENS)
    for row in sorted([*messages, *posts], key=lambda row: -row["at"]):
        is_post = row in posts
        if is_post:
            name = settings.name_of(row["resident"])
            lead = f"{name} posted, {spoken(row['at'])}:"
            heard = bool(row["heard_member"])
            block = Block(WritePath.TOOL_RESULT, name, row["text"], lead, "quoted", heard)
        else:
            block = _message(row, f"{row['sender']}: {folded(row['text'])}", "In the room")
        fitted = space.fitted(block, share)
        if not fitted:
            return [note("(Earlier messages do not fit.)"), *blocks]
        blocks = fitted + blocks
        if not is_post:
            await _heard(tx, wake, row, 0)
    return blocks


def _message(row: sqlite3.Row, text: str, where: str) -> Block:
    source, lead = f"room message {row['id']}", f"{where}, {spoken(row['at'])}:"
    return Block(WritePath.TOOL_RESULT, source, text, lead, "quoted", from_member=True)


async def _heard(tx: Transaction, wake: Wake, row: sqlite3.Row, read_to: int) -> None:
    await tx.run("UPDATE wakes SET heard_member = 1 WHERE id = ?", wake.id)
    sql = "INSERT OR REPLACE INTO room_readings VALUES (?, ?, ?, ?, ?)"
    await tx.run(sql, wake.id, row["id"], row["sender_id"], read_to, row["private"])
