"""The executive reads the letters that she asked for, each in a prompt of its own."""

from collections.abc import Sequence
from dataclasses import replace

from ajar.council.nova import Nova
from ajar.council.oversight import consent, refusals
from ajar.council.seats import EXECUTIVE
from ajar.council.turn.moves import Move
from ajar.engines.fitting import NOTE_TOKENS, room_beside, shared
from ajar.house.audit import calls
from ajar.house.audit.calls import Call, Occasion, Question, StoredBlock
from ajar.house.audit.outcomes import Fault, words_of
from ajar.house.audit.purposes import OnLetter, Purpose
from ajar.house.database import Transaction
from ajar.house.prompts.prompt import Block, Prompt, cost, note, system, user
from ajar.house.prompts.write_paths import WritePath
from ajar.house.text import counted, split
from ajar.mailbox import reading, shelf
from ajar.mailbox.envelope import waiting_count
from ajar.mailbox.letter import Letter
from ajar.mailbox.reading import Unsealed

LETTERS_AT_ONCE = {"OPEN": 3, "SKIP": 1}


async def read_mail(nova: Nova, turn: Occasion, move: Move) -> tuple[list[Block], str | None]:
    """Returns what her dial's prompt says of it, and the house's failure if there was one."""
    async with nova.db.read() as tx:
        letters = await reading.next_in_line(tx, LETTERS_AT_ONCE[move.verb])
        if not letters and (waiting := await waiting_count(tx)):
            told = note("You opened your mailbox, and the house failed to fetch your letters.")
            return [told], f"{move} found none of the {waiting} letters that wait"
    made: list[Call] = []
    for letter in letters:
        async with nova.db.read() as tx:
            unsealed = await reading.unseal(tx, letter)
            lines = await consent.lines_in(tx, letter.id)
        if unsealed and lines:
            await consent.ask_each(nova, turn, unsealed, lines)
        elif unsealed:
            await read_letter(nova, turn, unsealed)
        # Committed letter by letter: her reply need not wait for the rest of the turn, and the
        # envelope that she sees next is true.
        async with nova.db.write() as tx:
            made = await calls.during(tx, turn)
            await settle(tx, nova.name, turn.number, made)
        nova.bell.ring()
    async with nova.db.read() as tx:
        read = [await shelf.find(tx, subject.id) for subject in last_calls(made)]
    return [note(_told(read))], None


def _told(read: Sequence[Letter]) -> str:
    answered = sum(letter.state == "answered" for letter in read)
    waiting = [letter for letter in read if letter.state == "waiting"]
    left = sum(letter.seen for letter in waiting)
    told = f"You opened your mailbox and answered {counted(answered, 'letter')}."
    if left:
        told += f" {left} got no answer, and can be opened again or shelved."
    if unseen := len(waiting) - left:
        told += f" {unseen} did not reach you as written, and can be opened again."
    # Unless she is told, a small model makes up what the letters said.
    return f"{told} Letters are private, so you no longer have their words."


async def settle(tx: Transaction, name: str, turn: int, made: Sequence[Call]) -> None:
    """Applies what she said to each letter. Doing it twice changes nothing."""
    for subject in last_calls(made):
        letter = await shelf.find(tx, subject.id)
        if letter.shown_turn == turn:
            continue
        about = [call for call in made if call.subject == subject]
        await consent.settle(tx, name, turn, about)
        if (unsealed := await reading.unseal(tx, letter)) is None:
            continue
        read = await _as_read(tx, about, unsealed.body)
        if (reply := reply_to(subject, made)) is None:
            await reading.leave(tx, letter, turn, seen=_left_it(about) and read == unsealed.body)
            continue
        if read != unsealed.body:
            await reading.keep_as_read(tx, letter, read)
        await reading.answer(tx, letter, turn, name, reply)


def _left_it(about: Sequence[Call]) -> bool:
    """Whether her own silence ended the reading, and no fault, stop or limit of the house's."""
    failed = any(isinstance(call.outcome, Fault) for call in about)
    return not (failed or words_of(about[-1].outcome) or "cut" in about[-1].detail)


async def _as_read(tx: Transaction, about: Sequence[Call], body: str) -> str:
    """The letter as her stored prompts held it, or `body` if no edit has changed what she read."""
    read = ""
    for call in about:
        if call.purpose in (Purpose.NOTES, Purpose.REPLY):
            *_, given = await calls.prompt_of(tx, call.id)
            read += "".join([b.text for b in given.blocks if b.path == WritePath.LETTER.label][1:])
    return body if about[-1].purpose is not Purpose.REPLY and body.startswith(read) else read


def holds_letter(blocks: Sequence[StoredBlock]) -> bool:
    """Whether a stored prompt has a letter's words, beside its sender's name."""
    return sum(block.path == WritePath.LETTER.label for block in blocks) > 1


def is_reading(call: Call) -> bool:
    return isinstance(call.subject, OnLetter)


def last_calls(made: Sequence[Call]) -> dict[OnLetter, Call]:
    """For each letter that was put before her, the last call about it."""
    return {call.subject: call for call in made if isinstance(call.subject, OnLetter)}


def reply_to(subject: OnLetter, made: Sequence[Call]) -> str | None:
    """Her words alone. Notes are no reply, but a refusal to read on is one."""
    said = [
        words_of(call.outcome)
        for call in made
        if call.subject == subject
        and (
            call.purpose in (Purpose.REPLY, Purpose.QUOTE)
            or refusals.to_go_on_with(call.outcome) is None
        )
    ]
    return "\n\n".join(filter(None, said)) or None


async def read_letter(nova: Nova, turn: Occasion, unsealed: Unsealed) -> None:
    engine, subject = nova.executive, OnLetter(unsealed.letter.id)
    sender = Block(
        WritePath.LETTER, str(subject), unsealed.letter.sender, "A letter from:", "quoted"
    )
    body = Block(
        WritePath.LETTER, str(subject), unsealed.body, "It says:", "quoted", from_member=True
    )

    def prompt(*blocks: Block) -> Prompt:
        return system(nova.role("nova")), user(*blocks)

    ask = nova.frame("reply", parts=1)
    room = room_beside(engine, prompt(sender, body, ask))
    if room >= 0:
        earlier = _correspondence(nova, unsealed, min(room, engine.context // 4))
        whole = prompt(*earlier, sender, body, ask)
        await nova.speak(Question(turn, EXECUTIVE, Purpose.REPLY, whole, subject))
        return

    room = room_beside(engine, prompt(sender, nova.frame("notes", part=1, parts=2)))
    for_notes = room // 3
    parts = split(
        unsealed.body,
        lambda text: cost(engine, replace(body, text=text)) <= room - for_notes - NOTE_TOKENS,
    )
    notes: list[Block] = []
    for n, text in enumerate(parts, 1):
        last = n == len(parts)
        part = replace(body, text=text, lead=f"It is long. Part {n} of {len(parts)} says:")
        ask = nova.frame("reply" if last else "notes", part=n, parts=len(parts))
        given = [sender, *_carried(nova, notes, for_notes), part, ask]
        if last:
            given[:0] = _correspondence(nova, unsealed, room_beside(engine, prompt(*given)))
        said = await nova.speak(
            Question(
                turn, EXECUTIVE, Purpose.REPLY if last else Purpose.NOTES, prompt(*given), subject
            )
        )
        if (noted := refusals.to_go_on_with(said)) is None:
            return
        lead = f"Your notes on part {n}:"
        notes.append(Block(WritePath.NOTES, EXECUTIVE, noted, lead, "quoted", from_member=True))


def _carried(nova: Nova, notes: list[Block], tokens: int) -> list[Block]:
    """Her notes so far. When there are too many to give each a useful share, the newest."""
    kept = notes[-max(tokens // (2 * NOTE_TOKENS), 1) :]
    if cost(nova.executive, *notes) <= tokens or kept == notes:
        return shared(nova.executive, notes, tokens)
    told = note(f"(Your notes on {counted(len(notes) - len(kept), 'earlier part')} do not fit.)")
    return [told, *shared(nova.executive, kept, tokens - cost(nova.executive, told))]


def _correspondence(nova: Nova, unsealed: Unsealed, tokens: int) -> list[Block]:
    """The newest exchanges with this sender in this place that fit, oldest first."""
    blocks: list[Block] = []
    tokens -= NOTE_TOKENS
    for n, exchange in enumerate(unsealed.earlier):
        theirs = Block(
            WritePath.CORRESPONDENCE,
            str(OnLetter(exchange.letter)),
            exchange.body,
            "Earlier, this sender wrote:",
            "quoted",
            from_member=True,
        )
        pair = [theirs, replace(theirs, text=exchange.reply, lead="You replied:")]
        tokens -= cost(nova.executive, *pair)
        if tokens < 0:
            left = counted(len(unsealed.earlier) - n, "earlier exchange")
            return [note(f"(There is no room here for {left} with this sender.)"), *blocks]
        blocks = pair + blocks
    return blocks
