"""The table of steering turns, and what she sees of her last few."""

from dataclasses import dataclass

from pydantic import BaseModel

from ajar.council.turn.delivery import Cursor
from ajar.council.turn.moves import Move
from ajar.house.database import Transaction
from ajar.house.prompts import text_store

RECALLED = 4


class Scene(BaseModel, frozen=True):
    """What a turn put before her. Stored with the prompt, so that a restart can end the turn."""

    waiting: int = 0
    """Letters, counted apart from the mailbox's own line so that the two can be compared."""
    mail_muted: bool = False
    ready: tuple[str, ...] = ()
    """Channels that had something for her, and that she had not muted."""
    moves: tuple[str, ...] = ()
    broken: tuple[str, ...] = ()
    delivered: str | None = None
    cursor: Cursor | None = None
    keys: tuple[str, ...] = ()
    failure: str | None = None
    """Why the house could not carry out her last move."""


@dataclass(frozen=True)
class Past:
    id: int
    outcome: str
    thought: str | None
    move: Move | None
    remark: str | None
    corrected: bool


async def begin(tx: Transaction) -> int:
    return int(await tx.value("INSERT INTO turns (at) VALUES (?) RETURNING id", tx.now))


async def set_scene(
    tx: Transaction, turn: int, scene: Scene, *, corrected: bool | None = None
) -> None:
    await tx.run(
        "UPDATE turns SET scene = ?, corrected = coalesce(?, corrected) WHERE id = ?",
        scene.model_dump_json(),
        corrected,
        turn,
    )


async def scene_of(tx: Transaction, turn: int) -> Scene:
    return Scene.model_validate_json(
        await tx.value("SELECT scene FROM turns WHERE id = ?", turn) or "{}"
    )


async def end(
    tx: Transaction,
    turn: int,
    outcome: str,
    thought: str | None,
    move: Move | None,
    remark: str | None,
) -> None:
    await tx.run(
        "UPDATE turns SET outcome = ?, scene = NULL, remark = ?, thought = ? WHERE id = ?",
        outcome,
        remark,
        await text_store.find(tx, thought) if thought else None,
        turn,
    )
    if move is not None:
        await tx.run("INSERT INTO dial VALUES (?, ?)", turn, str(move))


async def unended(tx: Transaction) -> list[int]:
    return [row["id"] for row in await tx.rows("SELECT id FROM turns WHERE outcome IS NULL")]


async def latest(tx: Transaction, limit: int = RECALLED) -> list[Past]:
    """The newest turns that have ended, oldest first."""
    rows = await tx.rows(
        "SELECT turns.id, outcome, texts.text, move, remark, corrected FROM turns"
        " LEFT JOIN texts ON texts.id = thought LEFT JOIN dial ON turn = turns.id"
        " WHERE outcome IS NOT NULL ORDER BY turns.id DESC LIMIT ?",
        limit,
    )
    return [
        Past(id_, outcome, thought, move and Move.parse(move), remark, bool(corrected))
        for id_, outcome, thought, move, remark, corrected in reversed(rows)
    ]


async def last_began(tx: Transaction, *, ended: bool = False) -> float | None:
    at: float | None = await tx.value(
        "SELECT at FROM turns WHERE outcome IS NOT NULL OR NOT ? ORDER BY id DESC LIMIT 1", ended
    )
    return at
