"""The executive reads the letters that she asked for, each in a prompt of its own."""

from collections.abc import Sequence
from dataclasses import replace

from ajar.council.mail.prompting import framed, reply_prompt
from ajar.council.nova import Nova
from ajar.council.oversight import consent, refusals
from ajar.council.seats import EXECUTIVE
from ajar.council.turn import opened
from ajar.council.turn.moves import MAILBOX, Move
from ajar.engines.engine import Sampling
from ajar.engines.fitting import NOTE_TOKENS, room_beside, shared
from ajar.house.audit import calls
from ajar.house.audit.calls import Call, Occasion, Question, StoredBlock
from ajar.house.audit.outcomes import Fault, words_of
from ajar.house.audit.purposes import OnLetter, Purpose
from ajar.house.database import Transaction
from ajar.house.prompts.prompt import Block, cost, note
from ajar.house.prompts.write_paths import WritePath
from ajar.house.text import counted, split
from ajar.mailbox import reading, shelf
from ajar.mailbox.envelope import waiting_count
from ajar.mailbox.letter import Letter
from ajar.mailbox.reading import Unsealed

LETTERS_AT_ONCE = {"OPEN": 3, "SKIP": 1}
COOLER = Sampling(warmer=-0.4)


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
    told += " You no longer have their words"
    if heard := sum(x.open and (x.seen or x.state == "answered") for x in read):
        return f"{told}, but your council gets to hear {counted(heard, 'open letter')}."
    return f"{told}, since letters are private."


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
        reply, left = reply_to(subject, made), _left_it(about)
        if letter.open and (reply or left) and not letter.seen:
            heard = Block(WritePath.OPENED, str(subject), read, from_member=True)
            await opened.remember(tx, MAILBOX, [heard], letter.id)
        if reply is None:
            await reading.leave(tx, letter, turn, seen=left and read == unsealed.body)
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
    sender = Block(WritePath.LETTER, str(subject), unsealed.letter.sender, "From:", "quoted")
    body = replace(sender, text=unsealed.body, lead="It says:", from_member=True)
    for_notes = room_beside(engine, framed(nova, sender, nova.frame("notes", part=1, parts=2))) // 3
    parts = _parts(nova, sender, body, for_notes)
    notes: list[Block] = []
    for n, text in enumerate(parts, 1):
        lead = f"It is long. Part {n} of {len(parts)} says:" if parts[1:] else body.lead
        given = [sender, *_carried(nova, notes, for_notes), replace(body, text=text, lead=lead)]
        if n == len(parts):
            ask = nova.frame("reply", part=n, parts=n)
            prompt = await reply_prompt(nova, unsealed, [*given, ask])
            await nova.speak(Question(turn, EXECUTIVE, Purpose.REPLY, prompt, subject), COOLER)
            return
        prompt = framed(nova, *given, nova.frame("notes", part=n, parts=len(parts)))
        said = await nova.speak(Question(turn, EXECUTIVE, Purpose.NOTES, prompt, subject))
        async with nova.db.read() as tx:
            withdrawn = await reading.unseal(tx, unsealed.letter) is None
        if withdrawn or (noted := refusals.to_go_on_with(said)) is None:
            return
        lead = f"Your notes on part {n}:"
        notes.append(Block(WritePath.NOTES, EXECUTIVE, noted, lead, "quoted", from_member=True))


def _parts(nova: Nova, sender: Block, body: Block, for_notes: int) -> list[str]:
    """The last, which may be the only one, leaves room for her life and the correspondence."""
    engine = nova.executive
    room = room_beside(engine, framed(nova, sender, nova.frame("reply", part=2, parts=2)))
    for_memory = engine.context // 5

    def within(tokens: int, text: str) -> list[str]:
        return split(text, lambda text: cost(engine, replace(body, text=text)) <= tokens)

    if cost(engine, body) <= room - for_memory:
        return [body.text]
    room -= for_notes + NOTE_TOKENS
    *parts, last = within(room, body.text)
    return [*parts, *within(max(room - for_memory, room // 3), last)]


def _carried(nova: Nova, notes: list[Block], tokens: int) -> list[Block]:
    """Her notes so far. When there are too many to give each a useful share, the newest."""
    kept = notes[-max(tokens // (2 * NOTE_TOKENS), 1) :]
    if cost(nova.executive, *notes) <= tokens or kept == notes:
        return shared(nova.executive, notes, tokens)
    told = note(f"(Your notes on {counted(len(notes) - len(kept), 'earlier part')} do not fit.)")
    return [told, *shared(nova.executive, kept, tokens - cost(nova.executive, told))]
