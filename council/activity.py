"""What members may know of what she is doing. It holds none of her words."""

from typing import Literal

from ajar.council.cycle import cycles
from ajar.council.oversight import force
from ajar.council.turn import turns
from ajar.house.audit.purposes import letter_in
from ajar.house.database import Transaction
from ajar.mailbox import shelf
from ajar.mailbox.letter import Address

State = Literal["paused", "cycle", "turn", "rest"]


async def state(tx: Transaction) -> State:
    if await force.paused_by(tx) is not None:
        return "paused"
    return "cycle" if await cycles.unended(tx) else "turn" if await turns.unended(tx) else "rest"


async def writing_to(tx: Transaction) -> Address | None:
    """Where the reply would go to the letter that is before her model now."""
    subject = await tx.value(
        "SELECT subject FROM packed_calls INDEXED BY calls_open"
        " WHERE outcome IS NULL AND subject GLOB 'letter *' ORDER BY id DESC"
    )
    letter = await shelf.find(tx, id_) if (id_ := letter_in(subject)) else None
    return letter.address if letter and letter.state == "waiting" else None


async def mail_last_opened(tx: Transaction) -> float | None:
    at: float | None = await tx.value(
        "SELECT at FROM dial CROSS JOIN turns ON id = turn"
        " WHERE move IN ('OPEN mailbox', 'SKIP mailbox') ORDER BY turn DESC LIMIT 1"
    )
    return at
