"""Ends a turn from what is stored of it, so a restart does it exactly as the turn would have."""

from collections.abc import Sequence

from council import guide, mail, opened, refusals, second_look, turns, wire
from council.delivery import move_cursor
from council.moves import DELIVERING, MAILBOX, PASS, Move
from council.nova import Nova
from council.turns import Scene
from house import alarms, calls, record
from house.calls import Call, Occasion
from house.channel import Acting, Sealed
from house.database import Transaction
from house.errors import StorageError
from house.outcomes import Fault, Outcome, Passed, Refused, Silent, Spoke, name_of, words_of
from house.paths import WritePath


async def end_turn(nova: Nova, number: int) -> None:
    """All of the turn's remaining effects, in one transaction."""
    turn = Occasion("turn", number)
    async with nova.db.write() as tx:
        seal = await calls.close(tx, turn)
        made = await calls.during(tx, turn)
        scene = await turns.scene_of(tx, number)
        await mail.settle(tx, nova.name, number, made)
        await wire.send(tx, nova.settings, number, made)
        await refusals.log(tx, nova.name, turn, made)

        thought = next((call for call in made if call.purpose == "thought"), None)
        if thought and not isinstance(thought.outcome, Fault):
            await _mark_read(tx, nova, scene, thought)
        outcome, move = _conclusion(made)
        failure = await _carry_out(tx, nova, move, number) if move else None
        for cause in filter(None, (scene.failure, failure)):
            await _own_up(tx, number, cause)
        if failure:
            outcome = Fault(failure)
        elif scene.delivered or any(mail.is_reading(call) for call in made):
            await alarms.clear(tx, "move")

        wanted = made[-1].detail.get("wanted") if made else None
        said = words_of(thought.outcome) if thought else None
        remark = _remark(number, outcome, move, wanted)
        await turns.end(tx, number, name_of(outcome), said, None if failure else move, remark)
        ran = thought.provenance if thought else {}
        facts = {
            "turn": number,
            "outcome": name_of(outcome),
            "move": str(move) if move else PASS if isinstance(outcome, Passed | Refused) else None,
            "delivered": scene.delivered,
            "waiting": scene.waiting,
            "model": ran.get("model"),
            "adapter": ran.get("adapter"),
            "seal": seal,
        }
        await record.append(tx, record.Kind.TURN, nova.name, facts, turn=number)
        await second_look.take(tx, number, scene, made, outcome, move)
    nova.bell.ring()


def _conclusion(made: Sequence[Call]) -> tuple[Outcome, Move | None]:
    """The turn's outcome is its dial's, but a pass is told apart from a refusal or a silence."""
    by_purpose = {call.purpose: call.outcome for call in made}
    thought = by_purpose.get("thought", calls.INTERRUPTED)
    last = made[-1] if made else None
    if last and last.purpose == "dial" and isinstance(last.outcome, Spoke):
        return last.outcome, Move.parse(last.outcome.text)
    if last is None or words_of(last.outcome) is not None:
        return calls.INTERRUPTED, None  # the next question was never put
    if isinstance(last.outcome, Passed) and isinstance(thought, Refused | Silent):
        return thought, None
    return (last.outcome if "thought" in by_purpose else calls.INTERRUPTED), None


async def _mark_read(tx: Transaction, nova: Nova, scene: Scene, thought: Call) -> None:
    if scene.delivered in (None, MAILBOX):
        return
    assert scene.delivered is not None
    prompt = await calls.prompt_of(tx, thought.id)
    blocks = [b for message in prompt for b in message.blocks if b.path == WritePath.OPENED.label]
    await opened.remember(tx, scene.delivered, blocks)
    if scene.cursor is not None:
        await move_cursor(tx, scene.delivered, scene.cursor)
    for channel in nova.channels:
        if channel.name == scene.delivered and isinstance(channel, Sealed) and scene.keys:
            await channel.opened(tx, scene.keys)


async def _carry_out(tx: Transaction, nova: Nova, move: Move, turn: int) -> str | None:
    """Says why, if the move failed. Deliveries and transmissions happen in the next turn."""
    if move.verb in ("MUTE", "UNMUTE"):
        await guide.set_muted(tx, move.channel, muted=move.verb == "MUTE")
    elif move.verb not in (*DELIVERING, "SEND"):
        channel = next((c for c in nova.channels if c.name == move.channel), None)
        if not isinstance(channel, Acting):
            return f"{move} failed: the channel has no such move"
        try:
            async with tx.savepoint():
                await channel.act(tx, move.verb, turn)
        except Exception as error:
            if isinstance(error, StorageError) or not tx.is_open:
                raise
            return f"{move} failed: {error}"
    return None


async def _own_up(tx: Transaction, turn: int, cause: str) -> None:
    await record.append(
        tx, record.Kind.FAULT, record.HOUSE, {"turn": turn}, turn=turn, body={"cause": cause}
    )
    await alarms.sound(tx, "move", f"The house could not carry out her move. {cause}")


def _remark(turn: int, outcome: Outcome, move: Move | None, wanted: str | None) -> str | None:
    """What she is told in place of "you passed", when that would not be true."""
    if wanted:
        return f"In turn {turn} you wanted {wanted}, but there was nothing there."
    if isinstance(outcome, Spoke | Passed | Refused | Silent):
        return None
    if move:
        return f"In turn {turn} you chose {move}, and the house failed to carry it out."
    return f"In turn {turn} the house failed to hear you. That was no choice of yours."
