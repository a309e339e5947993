"""What an operator can do without asking her. Each act needs a reason, and a public name."""

from dataclasses import dataclass

from ajar.council import seed
from ajar.house.audit import record
from ajar.house.database import Transaction
from ajar.house.errors import AjarError, UsageError
from ajar.house.prompts import text_store
from ajar.house.prompts.write_paths import WritePath
from ajar.house.text import one_line, printable
from ajar.mailbox import intake, outbox

NAME_CHARACTERS = 80
REASON_CHARACTERS = 500
SEED_CHARACTERS = 2000


@dataclass(frozen=True)
class Signature:
    by: str
    why: str

    def __post_init__(self) -> None:
        _check("Force needs the name of who does it", self.by, NAME_CHARACTERS)
        _check("Force needs a reason", self.why, REASON_CHARACTERS)

    @property
    def name(self) -> str:
        return one_line(self.by, 4 * NAME_CHARACTERS)


async def replace_seed(tx: Transaction, text: str, signed: Signature) -> None:
    _check("A seed needs a text", text, SEED_CHARACTERS)
    text, source = printable(text.strip()), f"operator {signed.name}"
    kept = await text_store.keep(tx, text, source, WritePath.FORCED_SEED)
    await _record(tx, WritePath.FORCED_SEED, signed, {"text": kept}, {"seed": text})
    await seed.plant(tx, text, WritePath.FORCED_SEED, source)


async def pause(tx: Transaction, signed: Signature) -> None:
    """She stops after the turn or stage in hand. No resident wakes or posts from now on."""
    if by := await paused_by(tx):
        raise AjarError(f"She is already paused, by {by}.")
    await tx.run("INSERT INTO pause VALUES (1, ?)", signed.name)
    await _record(tx, WritePath.PAUSE, signed, {})
    for post in await outbox.unposted(tx, "queued"):
        if post.purpose == "wake":
            await outbox.failed(tx, post, "the house was paused before it went out")


async def resume(tx: Transaction, by: str) -> None:
    _check("Resuming needs the name of who does it", by, NAME_CHARACTERS)
    if not await tx.row("DELETE FROM pause RETURNING 1"):
        raise AjarError("She is not paused.")
    await record.append(tx, record.Kind.RESUME, one_line(by, 4 * NAME_CHARACTERS), {})


async def paused_by(tx: Transaction) -> str | None:
    by: str | None = await tx.value("SELECT by FROM pause")
    return by


async def withdraw_mail(tx: Transaction, sender_id: str, signed: Signature) -> int:
    """Takes a sender's waiting letters out of her mailbox, and says how many there were."""
    if count := await intake.withdraw_all(tx, sender_id, signed.why):
        await _record(tx, WritePath.WITHDRAWN_MAIL, signed, {"letters": count})
    return count


async def _record(
    tx: Transaction,
    path: WritePath,
    signed: Signature,
    facts: dict[str, object],
    body: dict[str, object] | None = None,
) -> None:
    await record.append(
        tx,
        record.Kind.FORCE,
        signed.name,
        {"act": path.label, **facts},
        body={"why": printable(signed.why.strip()), **(body or {})},
    )


def _check(need: str, text: str, limit: int) -> None:
    if not text.strip() or len(text) > limit:
        raise UsageError(f"{need}, of 1 to {limit:,} characters. Nothing was changed.")
