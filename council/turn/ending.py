"""Ends a turn from what is stored of it, so a restart does it exactly as the turn would have."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ajar.council import wire
from ajar.council.mail import settling
from ajar.council.nova import Nova
from ajar.council.oversight import refusals, second_look
from ajar.council.turn import guide, opened, proof, turns
from ajar.council.turn.delivery import move_cursor
from ajar.council.turn.dial import GRAVE
from ajar.council.turn.guide import Guide
from ajar.council.turn.moves import DELIVERING, MAILBOX, PASS, Move
from ajar.council.turn.turns import Scene
from ajar.house.audit import alarms, calls, record
from ajar.house.audit.calls import Call, Occasion
from ajar.house.audit.outcomes import (
    Fault,
    Outcome,
    Passed,
    Refused,
    Silent,
    Spoke,
    name_of,
    words_of,
)
from ajar.house.audit.purposes import Purpose
from ajar.house.channel import Acting, Channel, Sealed
from ajar.house.database import Transaction
from ajar.house.errors import StorageError
from ajar.house.prompts.write_paths import WritePath

# Why a wish made no move, as the dial's call records it, and what she is told of that. The move is
# not named, since a small model would take it up.
_UNMET = {
    "wanted": "The channel that you asked for has nothing for you, so nothing was opened.",
    "unconfirmed": "The house was not sure what you asked for, so it did nothing.",
    "unproven": "You may have asked for a lasting change. The house made none, because it has not "
    "been shown to understand your model well enough. The operators have been told.",
}


async def after_reading(nova: Nova, number: int, before: Guide) -> Guide:
    """The guide for her dial. What she has just read may open a move, such as `TAKE offers`."""
    async with nova.db.read() as tx:
        scene = await turns.scene_of(tx, number)
    if (channel := _sealed_channel(nova, scene)) is None:
        return before
    async with nova.db.write(synced=False) as tx:
        await _mark_read(tx, nova, scene, await calls.during(tx, Occasion("turn", number)))
    read = replace(before[channel.name], contents=await guide.look_at(channel))
    lines = tuple(read if line.name == read.name else line for line in before.lines)
    after = replace(before, lines=lines)
    async with nova.db.write(synced=False) as tx:
        moves = tuple(map(str, after.moves))
        await turns.set_scene(tx, number, scene.model_copy(update={"moves": moves}))
    return after


async def end_turn(nova: Nova, number: int) -> None:
    """All of the turn's remaining effects, in one transaction."""
    turn = Occasion("turn", number)
    async with nova.db.write() as tx:
        seal = await calls.close(tx, turn)
        made = await calls.during(tx, turn)
        scene = await turns.scene_of(tx, number)
        await settling.settle(tx, nova.name, number, made)
        await wire.send(tx, nova.settings, number, made)
        await refusals.log(tx, nova.name, turn, made)
        await _mark_read(tx, nova, scene, made)

        outcome, move = _conclusion(made)
        unmet = {k: v for k, v in (made[-1].detail if made else {}).items() if k in _UNMET}
        failure = await _carry_out(tx, nova, move, number) if move else None
        if (door := Move.parse(unmet.get("wanted", ""))).channel in scene.broken:
            move, unmet, failure = door, {}, f"{door} failed: the channel is broken"
        if "unproven" in unmet:
            await alarms.sound(tx, proof.ALARM, proof.CURE)
        for cause in filter(None, (scene.failure, failure)):
            await _own_up(tx, number, cause)
        if failure:
            outcome = Fault(failure)
        elif not scene.failure and (
            scene.delivered or any(map(settling.is_reading, made)) or (move and _acts(move))
        ):
            await alarms.clear(tx, "move")

        thought = _thought(made)
        said = words_of(thought.outcome) if thought else None
        remark = _remark(number, outcome, move, unmet)
        await turns.end(tx, number, name_of(outcome), said, None if failure else move, remark)
        ran = thought.provenance if thought else {}
        passed = isinstance(outcome, Passed | Refused) and not unmet
        facts = {
            "turn": number,
            "outcome": name_of(outcome),
            "move": str(move) if move else PASS if passed else None,
            **unmet,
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
    thought = by_purpose.get(Purpose.THOUGHT, calls.INTERRUPTED)
    last = made[-1] if made else None
    if last and last.purpose is Purpose.DIAL and isinstance(last.outcome, Spoke):
        move = Move.parse(last.outcome.text)
        # A grave move that was read from odds counts only once a second question confirms it.
        asked_once = sum(call.purpose is Purpose.DIAL for call in made) == 1
        if move.verb in GRAVE and "odds" in last.detail and asked_once:
            return calls.INTERRUPTED, None
        return last.outcome, move
    if last is None or words_of(last.outcome) is not None:
        return calls.INTERRUPTED, None  # the next question was never put
    if isinstance(last.outcome, Passed) and isinstance(thought, Refused | Silent):
        return thought, None
    return (last.outcome if Purpose.THOUGHT in by_purpose else calls.INTERRUPTED), None


def _thought(made: Sequence[Call]) -> Call | None:
    return next((call for call in made if call.purpose is Purpose.THOUGHT), None)


def _sealed_channel(nova: Nova, scene: Scene) -> Channel | None:
    """The delivered channel, if it needs to know of the items that ended in the delivery."""
    channel = next((c for c in nova.channels if c.name == scene.delivered), None)
    return channel if scene.keys and isinstance(channel, Sealed) else None


async def _mark_read(tx: Transaction, nova: Nova, scene: Scene, made: Sequence[Call]) -> None:
    """Only if her model answered the prompt that held it. Doing it twice changes nothing."""
    thought = _thought(made)
    if scene.delivered in (None, MAILBOX) or thought is None or isinstance(thought.outcome, Fault):
        return
    assert scene.delivered is not None
    prompt = await calls.prompt_of(tx, thought.id)
    blocks = [b for message in prompt for b in message.blocks if b.path == WritePath.OPENED.label]
    await opened.remember(tx, scene.delivered, blocks)
    if scene.cursor is not None:
        await move_cursor(tx, scene.delivered, scene.cursor)
    if isinstance(channel := _sealed_channel(nova, scene), Sealed):
        await channel.opened(tx, scene.keys)


def _acts(move: Move) -> bool:
    """Whether it is a channel's own move, which that channel carries out."""
    return move.verb not in (*DELIVERING, "SEND", "MUTE", "UNMUTE")


async def _carry_out(tx: Transaction, nova: Nova, move: Move, turn: int) -> str | None:
    """Says why, if the move failed. Deliveries and transmissions happen in the next turn."""
    if move.verb in ("MUTE", "UNMUTE"):
        await guide.set_muted(tx, move.channel, muted=move.verb == "MUTE")
    elif _acts(move):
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


def _remark(turn: int, outcome: Outcome, move: Move | None, unmet: Mapping[str, str]) -> str | None:
    """What she is told in place of "you passed", when that would not be true."""
    for why in unmet:
        return _UNMET[why]
    if isinstance(outcome, Spoke | Passed | Refused | Silent):
        return None
    if move:
        return f"In turn {turn} you chose {move}, and the house failed to carry it out."
    return f"In turn {turn} the house failed to hear you. That was no choice of yours."
