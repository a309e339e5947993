"""The wire, by which she speaks first. One loop at a time: a transmission, then its return."""

from collections.abc import Sequence
from dataclasses import dataclass

from ajar.council.nova import Nova
from ajar.council.oversight.refusals import to_go_on_with
from ajar.council.seats import EXECUTIVE
from ajar.council.turn.moves import Move
from ajar.engines.fitting import fitted
from ajar.house.audit import record
from ajar.house.audit.calls import Call, Occasion, Question
from ajar.house.audit.outcomes import Fault, Refused
from ajar.house.audit.purposes import Purpose, SentTo
from ajar.house.database import Transaction
from ajar.house.prompts import text_store
from ajar.house.prompts.prompt import Block, note, system, user
from ajar.house.prompts.write_paths import WritePath
from ajar.house.settings import Settings
from ajar.house.text import one_line, printable
from ajar.mailbox import outbox
from ajar.mailbox.intake import NAME_CHARACTERS

RETURNS_PER_TRANSMISSION = 50
_POST_KEY = "transmission:"


@dataclass(frozen=True)
class Transmission:
    id: int
    at: float
    target: str
    text: str


async def transmit(
    nova: Nova, turn: Occasion, move: Move, her_seed: Block, thought: str | None
) -> list[Block]:
    """Asks for the text that she chose to send. Returns what her dial's prompt says of it."""
    engine = nova.executive
    given = fitted(engine, her_seed, engine.context // 12)
    if thought:
        said = Block(WritePath.THOUGHTS, EXECUTIVE, thought, "You just said:", "quoted")
        given += fitted(engine, said, engine.context // 4)
    prompt = system(nova.role("nova")), user(*given, nova.frame("transmit", target=move.object))
    outcome = await nova.speak(
        Question(turn, EXECUTIVE, Purpose.TRANSMISSION, prompt, SentTo(move.object))
    )
    if isinstance(outcome, Fault):
        return [note(f"The house failed to take your message to {move.object}. Nothing was sent.")]
    if (text := to_go_on_with(outcome)) is None:
        why = "read as a refusal to send" if isinstance(outcome, Refused) else "no message"
        return [note(f"What you wrote was {why}, so nothing was sent to {move.object}.")]
    async with nova.db.write() as tx:
        await _send(tx, nova.settings, turn.number, move.object, text)
    return [note(f"Your message to {move.object} is sent.")]


async def send(tx: Transaction, settings: Settings, turn: int, made: Sequence[Call]) -> None:
    """Sends what she wrote in this turn, unless it has gone already."""
    for call in made:
        if call.purpose is Purpose.TRANSMISSION and (text := to_go_on_with(call.outcome)):
            await _send(tx, settings, turn, str(call.subject), text)


async def unanswered(tx: Transaction, target: str | None = None) -> Transmission | None:
    """The transmission that still has no return, if there is one and it went to `target`."""
    row = await tx.row(
        "SELECT transmissions.id, transmissions.at, target, coalesce(texts.text, ?)"
        " FROM transmissions JOIN texts ON texts.id = transmissions.text"
        " WHERE transmissions.id = (SELECT max(id) FROM transmissions)"
        " AND NOT EXISTS (SELECT 1 FROM returns WHERE transmission = transmissions.id)",
        text_store.ERASED,
    )
    return Transmission(*row) if row and target in (None, row["target"]) else None


async def answer(
    tx: Transaction, transmission: int, source: str, text: str, *, from_member: bool = False
) -> None:
    """A return from inside the house. It waits sealed on the wire."""
    await _return(tx, transmission, None, source, None, text, from_member)


async def member_answers(
    tx: Transaction, post: outbox.Post, key: str, sender_id: str, sender: str, text: str
) -> bool:
    """A member's reply to the post of a transmission. False if that has all it can take."""
    if await tx.row("SELECT 1 FROM returns WHERE key = ?", key):
        return True
    transmission = int(post.key.removeprefix(_POST_KEY))
    so_far = await tx.value("SELECT count(*) FROM returns WHERE transmission = ?", transmission)
    if so_far >= RETURNS_PER_TRANSMISSION:
        return False
    sender = one_line(sender, NAME_CHARACTERS)
    reply = await tx.value(
        "INSERT INTO wire_repliers VALUES (NULL, ?, ?) RETURNING reply", sender_id, sender
    )
    text = f"{sender}: {printable(text)}"
    await _return(tx, transmission, key, source_of(reply), sender_id, text, True)
    return True


def source_of(reply: int) -> str:
    """A source is never erased, so it tells members' replies apart by number."""
    return f"a member, in reply {reply} on the wire"


async def withdraw(tx: Transaction, key: str) -> None:
    """A member deleted their reply before she opened it."""
    await tx.run("DELETE FROM returns WHERE key = ? AND opened = 0", key)


async def give_up_waiting(tx: Transaction, settings: Settings) -> None:
    sent = await unanswered(tx)
    if sent and tx.now >= sent.at + settings.council.wire_wait_seconds:
        await answer(tx, sent.id, record.HOUSE, "Nobody answered.")


async def _send(tx: Transaction, settings: Settings, turn: int, target: str, text: str) -> None:
    sent = await tx.value(
        "INSERT OR IGNORE INTO transmissions (at, turn, target, text) VALUES (?, ?, ?, ?)"
        " RETURNING id",
        tx.now,
        turn,
        target,
        await text_store.keep(tx, text, EXECUTIVE, None),
    )
    if sent is None:
        return
    name = settings.council.name
    facts = {"transmission": sent, "event": "sent", "to": target}
    await record.append(tx, record.Kind.WIRE, name, facts, turn=turn)
    if target == "room" and (room := outbox.shared_room(settings)):
        await outbox.queue(tx, f"{_POST_KEY}{sent}", "transmission", name, room, text)


async def _return(
    tx: Transaction,
    transmission: int,
    key: str | None,
    source: str,
    sender_id: str | None,
    text: str,
    from_member: bool,
) -> None:
    await tx.run(
        "INSERT INTO returns (transmission, key, source, sender_id, text, from_member)"
        " VALUES (?, ?, ?, ?, ?, ?)",
        transmission,
        key,
        source,
        sender_id,
        text,
        from_member,
    )
    facts = {"transmission": transmission, "event": "returned", "from": source}
    await record.append(tx, record.Kind.WIRE, record.HOUSE, facts)
