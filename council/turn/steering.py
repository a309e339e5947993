"""The steering turn: the executive alone reads the guide, says what she wants, turns the dial."""

from collections.abc import Sequence

from ajar.council import seed, wire
from ajar.council.cycle import cycles
from ajar.council.mail import replying
from ajar.council.nova import AS_SET, Nova
from ajar.council.seats import EXECUTIVE
from ajar.council.turn import loop_correction, proof, turns
from ajar.council.turn.delivery import Cursor, Delivery, cursor_of, deliver
from ajar.council.turn.dial import turn_dial
from ajar.council.turn.ending import after_reading, end_turn
from ajar.council.turn.guide import Guide, read_guide
from ajar.council.turn.moves import DELIVERING, MAILBOX, PASS, Move
from ajar.council.turn.turns import Past, Scene
from ajar.engines.engine import MESSAGE_TOKENS
from ajar.engines.fitting import fitted, room_beside, shared
from ajar.house.audit.calls import Occasion, Question
from ajar.house.audit.purposes import Purpose
from ajar.house.channel import Broken, Ready
from ajar.house.prompts.prompt import Block, Prompt, assistant, cost, note, system, user
from ajar.house.prompts.write_paths import WritePath
from ajar.mailbox.envelope import waiting_count


async def steering_turn(nova: Nova) -> int:
    async with nova.db.write(synced=False) as tx:
        turn = Occasion("turn", await turns.begin(tx))
        await wire.give_up_waiting(tx, nova.settings)
        past = await turns.latest(tx)
        her_seed = (await seed.planted(tx, nova.settings)).block
        shuffle = await cycles.count(tx)
    asked = past[-1].move if past else None

    done: list[Block] = []
    failure = None
    if asked and asked.reads_mail:
        done, failure = await replying.read_mail(nova, turn, asked)
    elif asked and asked.verb == "SEND":
        done = await wire.transmit(nova, turn, asked, her_seed, past[-1].thought)

    async with nova.db.read() as tx:
        waiting = await waiting_count(tx)
        cursor = await cursor_of(tx, asked.channel) if asked else Cursor()
    guide = await read_guide(nova, shuffle)
    corrected = loop_correction.is_due(past)
    recalled = _recall(nova, past, thoughts=not corrected)
    delivery = Delivery(done)
    if asked and asked.verb in DELIVERING and not asked.reads_mail:
        line = guide[asked.channel]
        room = room_beside(nova.executive, steering_prompt(nova, guide, her_seed, recalled))
        if room < nova.executive.context // 5:  # what she asked for comes before old thoughts
            recalled = _recall(nova, past, thoughts=False)
            room = room_beside(nova.executive, steering_prompt(nova, guide, her_seed, recalled))
        delivery = deliver(nova.executive, asked, line, cursor, room)
        if isinstance(line.contents, Broken):
            failure = f"{asked} could not be delivered: {line.contents.cause}"
    prompt = steering_prompt(nova, guide, her_seed, [*recalled, *delivery.blocks])

    async with nova.db.write(synced=False) as tx:
        scene = _scene(guide, waiting, asked, delivery, failure)
        await turns.set_scene(tx, turn.number, scene, corrected=corrected)
        if corrected:
            await loop_correction.log(tx, turn.number, past)
    sampling = loop_correction.LOOSER if corrected else AS_SET
    thought = await nova.speak(Question(turn, EXECUTIVE, Purpose.THOUGHT, prompt), sampling)
    guide = await after_reading(nova, turn.number, guide)
    await turn_dial(nova, turn, prompt, thought, guide, proven=await proof.is_proven(nova))
    await end_turn(nova, turn.number)
    return turn.number


def steering_prompt(nova: Nova, guide: Guide, her_seed: Block, lately: Sequence[Block]) -> Prompt:
    """What changes least comes first, so that the next turn finds it cached.

    Her last thoughts are her side of a conversation. Quoted back to her in one message, they make
    a small model go on with the page, guide and all.
    """
    engine, ask = nova.executive, nova.frame("think")
    messages = [system(nova.role("nova"))]
    given = [
        *fitted(engine, her_seed, engine.context // 12),
        nova.frame("guide"),
        *guide.blocks(engine),
        note("That is the end of your guide."),
    ]
    for block in lately:
        if block.path is WritePath.THOUGHTS:
            messages += user(*given, ask), assistant(block)
            given = []
        else:
            given.append(block)
    return *messages, user(*given, ask)


def _recall(nova: Nova, past: Sequence[Past], *, thoughts: bool) -> list[Block]:
    """Her last two to four turns, as many as fit. A window that slid by one is never cached."""
    engine = nova.executive
    window = past[-(2 + past[-1].id % (turns.RECALLED - 1)) :] if past else []
    shown = [_told(turn, thoughts=thoughts) for turn in loop_correction.since_correction(window)]
    asking = cost(engine, nova.frame("think")) + 2 * MESSAGE_TOKENS if thoughts else 0
    while True:
        blocks = [block for turn in shown for block in turn]
        room = engine.context // 6 - asking * len(shown)
        if len(shown) <= 1 or cost(engine, *blocks) <= room:
            return shared(engine, blocks, room)
        del shown[0]


def _told(turn: Past, *, thoughts: bool) -> list[Block]:
    said = [Block(WritePath.THOUGHTS, EXECUTIVE, turn.thought)] if thoughts and turn.thought else []
    if turn.remark:
        return [*said, note(turn.remark)]
    when = "" if said else f" in turn {turn.id}"  # a text that recurs is stored once
    return [*said, Block(WritePath.DIAL, EXECUTIVE, f"Your move{when}: {turn.move or PASS}.")]


def _scene(
    guide: Guide, waiting: int, asked: Move | None, delivery: Delivery, failure: str | None
) -> Scene:
    got_items = any(block.path is WritePath.OPENED for block in delivery.blocks)
    return Scene(
        waiting=waiting,
        mail_muted=guide[MAILBOX].muted,
        ready=tuple(x.name for x in guide.lines if isinstance(x.contents, Ready) and not x.muted),
        broken=tuple(x.name for x in guide.lines if isinstance(x.contents, Broken)),
        moves=tuple(map(str, guide.moves)),
        delivered=asked.channel if asked and got_items else None,
        cursor=delivery.cursor,
        keys=tuple(delivery.keys),
        failure=failure,
    )
