"""Opens each channel as she would. Nothing here reaches a model, or stays in the database."""

import secrets
from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass, field, replace

from ajar.council import seed
from ajar.council.channels.mailbox import Mailbox
from ajar.council.mail import replying
from ajar.council.nova import Nova
from ajar.council.seats import EXECUTIVE
from ajar.council.turn import turns
from ajar.council.turn.delivery import Cursor, deliver
from ajar.council.turn.guide import Guide, Line, look_at
from ajar.council.turn.moves import DELIVERING, MAILBOX, Move
from ajar.council.turn.steering import steering_prompt
from ajar.engines.caller import Model
from ajar.engines.engine import Answer, Sampling, size
from ajar.engines.fitting import room_beside
from ajar.house.audit.calls import Occasion
from ajar.house.channel import Acting, Broken, Channel, Empty, NotConnected, Ready
from ajar.house.errors import StorageError
from ajar.house.prompts.prompt import Block, Prompt
from ajar.house.prompts.write_paths import WritePath
from ajar.house.text import counted
from ajar.mailbox import intake, reading
from ajar.mailbox.envelope import waiting_count

_OURS = "This is a fault in ajar, unless a template was changed: put that back, or report it."


@dataclass(frozen=True)
class Finding:
    check: str
    ok: bool
    detail: str
    """Of a failure, its cause and its cure."""


@dataclass
class SilentEngine:
    """Stands where a model would, keeps the prompts that it is given, and says nothing."""

    context: int
    count: Callable[[str], int]
    prompts: list[Prompt] = field(default_factory=list)
    weighs = False

    async def speak(self, prompt: Prompt, sampling: Sampling) -> Answer:
        self.prompts.append(prompt)
        return Answer("", {}, 0, 0)

    async def choose(self, prompt: Prompt, options: Sequence[str], field: str) -> Answer:
        return await self.speak(prompt, Sampling())

    async def close(self) -> None:
        pass


class Stuck(Exception):
    """What is wrong with a door."""


async def check_channels(nova: Nova) -> list[Finding]:
    """One check for each channel."""
    async with nova.db.read() as tx:
        her_seed = (await seed.current(tx, nova.settings)).block
    lines = [await _line(channel) for channel in nova.channels]
    guide = Guide(tuple(lines))
    checks = []
    for line in lines:
        try:
            found = _open(nova, guide, her_seed, line)
            if line.name == MAILBOX:
                found = await _send_canary(nova, guide, her_seed)
            checks.append(Finding(line.name, True, found))
        except StorageError:
            raise
        except Stuck as error:
            checks.append(Finding(line.name, False, str(error)))
        except Exception as error:
            checks.append(Finding(line.name, False, f"{type(error).__name__}: {error}. {_OURS}"))
    return checks


async def _line(channel: Channel) -> Line:
    """As if it were not muted: she may unmute it at any time."""
    # One with moves may remember what it last offered her, which a check must not change.
    channel = copy(channel) if isinstance(channel, Acting) else channel
    return Line(channel.name, channel.about, await look_at(channel), muted=False)


def _open(nova: Nova, guide: Guide, her_seed: Block, line: Line) -> str:
    match line.contents:
        case Broken(cause):
            cure = "If that names no cure, see the channel's settings under docs/."
            raise Stuck(f"It is broken: {cause.rstrip('.')}. {cure}")
        case NotConnected(why):
            return f"It is not connected: {why}"
        case Empty():
            return "It is empty."
        case Ready(items=items):
            pass
    engine = nova.executive
    closed = steering_prompt(nova, guide, her_seed, [])
    if not any(block.source == line.name for block in closed[-1].blocks):
        raise Stuck(f"It is ready, but her prompt has no line for it. {_OURS}")
    for verb in DELIVERING:
        move = Move(verb, line.name)
        blocks = deliver(engine, move, line, Cursor(), room_beside(engine, closed)).blocks
        prompt = steering_prompt(nova, guide, her_seed, blocks)
        given = [b for b in prompt[-1].blocks if b.path is WritePath.OPENED and b.text.strip()]
        if move not in guide.moves or not given:
            raise Stuck(
                f"It says that it is ready, but {move} gives her nothing. Mend or remove it."
            )
        if size(engine, prompt) >= engine.context:
            raise Stuck(f"{move} overflows her context. Raise the model's `context`.")
    return f"It opens on {counted(len(items), 'item')}."


async def _send_canary(nova: Nova, guide: Guide, her_seed: Block) -> str:
    mailbox = next(channel for channel in nova.channels if isinstance(channel, Mailbox))
    model = nova.seats[EXECUTIVE]
    silent = SilentEngine(model.engine.context, model.engine.count)
    unpaid = model.settings.model_copy(update={"api": "openai", "input_price": None})
    token = secrets.token_hex(8)
    words = token[: nova.settings.mail.max_characters]
    canary = intake.Incoming(sender_id=f"canary:{token}", sender="a canary", place="", body=words)

    async with nova.db.rehearsal() as db:
        nova = replace(nova, db=db, seats={EXECUTIVE: Model(model.name, unpaid, silent)})
        async with db.write() as tx:
            others = await waiting_count(tx)
            stored = await intake.receive(tx, nova.settings, canary)
            if isinstance(stored, intake.TurnedAway):
                raise Stuck(f"A canary letter was refused. {stored.why} Check [mail] in ajar.toml.")
            in_line = {letter.id: letter for letter in await reading.next_in_line(tx, others + 1)}
            unsealed = stored.letter in in_line and await reading.unseal(tx, in_line[stored.letter])
            turn = Occasion("turn", await turns.begin(tx))

        line = await _line(replace(mailbox, db=db))
        guide = Guide(tuple(line if x.name == MAILBOX else x for x in guide.lines))
        closed = _text(steering_prompt(nova, guide, her_seed, []))
        if counted(others + 1, "sealed letter") not in closed:
            raise Stuck(f"A canary letter was stored, but no envelope showed it. {_OURS}")
        if token in closed:
            raise Stuck(f"A sealed letter's words reached her guide. {_OURS}")
        _open(nova, guide, her_seed, line)
        if not unsealed:
            raise Stuck(f"A canary letter is on the envelope, but cannot be fetched. {_OURS}")
        await replying.read_letter(nova, turn, unsealed)
    if not any(words in _text(prompt) for prompt in silent.prompts):
        raise Stuck(f"A canary letter was opened, but reached no prompt. {_OURS}")
    return "A canary letter reached the envelope, and then a prompt."


def _text(prompt: Prompt) -> str:
    return "\n".join(map(str, prompt))
