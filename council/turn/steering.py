"""The steering turn: the executive alone reads the guide, says what she wants, turns the dial."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial

from ajar.council import seed, wire
from ajar.council.cycle import cycles
from ajar.council.diary.pages import DIARY
from ajar.council.mail import replying
from ajar.council.nova import AS_SET, Nova
from ajar.council.seats import EXECUTIVE
from ajar.council.turn import loop_correction, opened, proof, turns
from ajar.council.turn.delivery import Cursor, Delivery, as_wished, cursor_of, deliver
from ajar.council.turn.dial import turn_dial
from ajar.council.turn.ending import after_reading, end_turn
from ajar.council.turn.guide import Guide, read_guide, shuffled
from ajar.council.turn.moves import DELIVERING, HISTORY, MAILBOX, PASS, Move
from ajar.council.turn.thoughts import without_asking_for_move, without_move
from ajar.council.turn.turns import Past, Scene
from ajar.engines.engine import MESSAGE_TOKENS
from ajar.engines.fitting import fitted, room_beside, shared
from ajar.house.audit import calls
from ajar.house.audit.calls import Occasion, Question
from ajar.house.audit.purposes import Purpose
from ajar.house.channel import Broken, Ready
from ajar.house.database import Transaction
from ajar.house.prompts.prompt import Block, Prompt, assistant, cost, note, system, user
from ajar.house.prompts.write_paths import WritePath
from ajar.mailbox.envelope import waiting_count

LATELY = 5
"""For so many turns, a thought counts against repeats and a channel counts as just read."""


async def steering_turn(nova: Nova) -> int:
    async with nova.db.write(synced=False) as tx:
        turn = Occasion("turn", await turns.begin(tx))
        await wire.give_up_waiting(tx, nova.settings)
        past = await turns.latest(tx, LATELY)
        her_seed = (await seed.planted(tx, nova.settings)).block
        concluded = [cycle.conclusion for cycle in await cycles.answered(tx, 1)]
        shuffle, day = await cycles.count(tx), tx.now // 86_400
    asked = past[-1].move if past else None

    done: list[Block] = []
    failure = None
    if asked and asked.reads_mail:
        done, failure = await replying.read_mail(nova, turn, asked)
    elif asked and asked.verb == "SEND":
        done = await wire.transmit(nova, turn, asked, her_seed, past[-1].thought)

    async with nova.db.read() as tx:
        waiting = await waiting_count(tx)
        had = {item.block.text for item in await opened.lately(tx)}
        cursor = await cursor_of(tx, asked.channel) if asked else Cursor()
        questions = {earlier.id: await _question_in(tx, earlier.id) for earlier in _window(past)}
    guide = await read_guide(nova, shuffle)
    corrected = loop_correction.is_due(past)
    engine = nova.executive
    ask = _ask(nova, turn.number, past, _unread(guide, turn.number, past, had))
    known = [part for one in concluded for part in fitted(engine, one, engine.context // 16)]
    prompt_with = partial(steering_prompt, nova, guide, her_seed)
    recalled = _recall(nova, past, {} if corrected else questions)
    delivery = Delivery(done)
    delivers = bool(asked and asked.verb in DELIVERING and not asked.reads_mail)
    if room_beside(engine, prompt_with(recalled, known, ask)) < delivers * engine.context // 5:
        # What she asked for, and room to answer, come before old thoughts and other channels.
        recalled, known, ask = _recall(nova, past[-1:], {}), [], _ask(nova, turn.number, past)
    if asked and delivers:
        line = await as_wished(nova, guide[asked.channel], asked, past[-1].thought)
        room = room_beside(engine, prompt_with(recalled, known, ask))
        delivery = deliver(engine, asked, line, cursor, room)
        if isinstance(line.contents, Broken):
            failure = f"{asked} could not be delivered: {line.contents.cause}"
    prompt = prompt_with([*recalled, *delivery.blocks], known, ask)

    async with nova.db.write(synced=False) as tx:
        scene = _scene(guide, waiting, asked, delivery, failure)
        await turns.set_scene(tx, turn.number, scene, corrected=corrected)
        if corrected:
            await loop_correction.log(tx, turn.number, past)
    sampling = replace(loop_correction.LOOSER if corrected else AS_SET, unlike=_said(guide, past))
    thought = await nova.speak(Question(turn, EXECUTIVE, Purpose.THOUGHT, prompt), sampling)
    guide = await after_reading(nova, turn.number, guide)
    if engine.weighs:  # its dial's list of channels is kept on disk, so one order lasts a day
        guide = Guide(tuple(shuffled(guide.lines, day)))
    proven = await proof.is_proven(nova)
    await turn_dial(nova, turn, prompt, thought, guide, proven=proven, had=asked)
    await end_turn(nova, turn.number)
    return turn.number


def steering_prompt(
    nova: Nova,
    guide: Guide,
    her_seed: Block,
    lately: Sequence[Block],
    concluded: Sequence[Block] = (),
    ask: Block | None = None,
) -> Prompt:
    """What changes least comes first, so that the next turn finds it cached.

    Her last thoughts are her side of a conversation. Quoted back to her in one message, they make
    a small model go on with the page, guide and all.
    """
    engine = nova.executive
    messages = [system(nova.role("nova"))]
    given = [
        nova.frame("guide"),
        *guide.blocks(engine),
        note("That is the end of your guide."),
        *concluded,
        *fitted(engine, her_seed, engine.context // 12),
    ]
    for block in lately:
        if block.path is WritePath.THOUGHTS:
            messages += user(*given), assistant(block)
            given = []
        else:
            given.append(block)
    return *messages, user(*given, ask or _ask(nova, 0, []))


def _ask(nova: Nova, turn: int, past: Sequence[Past], unread: Sequence[str] = ()) -> Block:
    move = next((earlier.move for earlier in past if earlier.id == turn - 1), None)
    just_read = bool(move and move.verb in DELIVERING and not move.reads_mail)
    return nova.frame("think", turn=turn, just_read=just_read, unread=[*unread])


def _unread(guide: Guide, turn: int, past: Sequence[Past], had: Collection[str]) -> list[str]:
    """The channels whose newest item she has not had or written, and did not just ask for.

    By the question the guide is far up her prompt, and a small model asks for what is not on it.
    """
    asked = {x.move.channel for x in past if x.move and x.move.verb in DELIVERING}
    return [
        line.name
        for line in shuffled(guide.lines, turn)
        if isinstance(line.contents, Ready)
        and not (line.muted or line.name in (HISTORY, DIARY, *asked))
        and any(item.text not in had for item in line.contents.items[:1])
    ]


def _said(guide: Guide, past: Sequence[Past]) -> tuple[str, ...]:
    """Her last thoughts, less their moves and channels' names, so that no choice is less likely."""
    names = re.compile("|".join(rf"\s*\b{re.escape(line.name)}\b" for line in guide.lines), re.I)
    return tuple(part for x in past for part in names.split(without_move(x.thought)) if part)


async def _question_in(tx: Transaction, turn: int) -> Block | None:
    """As it was put, so that the next prompt goes on from most of that turn's."""
    for call in await calls.during(tx, Occasion("turn", turn)):
        if call.purpose is Purpose.THOUGHT:
            asked = (await calls.prompt_of(tx, call.id))[-1].blocks[-1]
            return Block(WritePath.FRAME, asked.source, without_asking_for_move(asked.text))
    return None


def _window(past: Sequence[Past]) -> Sequence[Past]:
    """Her last one to four turns. A window that slid by one would never be cached."""
    return past[-(1 + (past[-1].id - 1) % turns.RECALLED) :] if past else []


def _recall(nova: Nova, past: Sequence[Past], questions: Mapping[int, Block | None]) -> list[Block]:
    """As much of the window as fits. A thought is shown only after its question."""
    engine, window = nova.executive, _window(past)
    shown = [_told(x, questions.get(x.id)) for x in loop_correction.since_correction(window)]
    while True:
        blocks = [block for turn in shown for block in turn]
        room = engine.context // 6 - 2 * MESSAGE_TOKENS * len(shown)
        if len(shown) <= 1 or cost(engine, *blocks) <= room:
            return shared(engine, blocks, room)
        del shown[0]


def _told(turn: Past, question: Block | None) -> list[Block]:
    said = []
    if question and (thought := without_move(turn.thought)):
        said = [question, Block(WritePath.THOUGHTS, EXECUTIVE, thought)]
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
