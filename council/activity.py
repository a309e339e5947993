"""What members may know of what she is doing. It holds none of her words."""

from typing import Literal

from ajar.council.cycle import cycles
from ajar.council.oversight import force
from ajar.council.turn import turns
from ajar.house.database import Transaction

State = Literal["paused", "cycle", "turn", "rest"]


async def state(tx: Transaction) -> State:
    if await force.paused_by(tx) is not None:
        return "paused"
    return "cycle" if await cycles.unended(tx) else "turn" if await turns.unended(tx) else "rest"


async def mail_last_opened(tx: Transaction) -> float | None:
    at: float | None = await tx.value(
        "SELECT at FROM dial CROSS JOIN turns ON id = turn"
        " WHERE move IN ('OPEN mailbox', 'SKIP mailbox') ORDER BY turn DESC LIMIT 1"
    )
    return at
