"""The executive reads the letters that she asked for, each in a prompt of its own."""

from collections.abc import Sequence
from dataclasses import replace

from ajar.council.mail import looking, lookup, opening, posts, settling, topics
from ajar.council.mail.prompting import framed, reply_prompt
from ajar.council.nova import COOLER, Nova
from ajar.council.oversight import consent, refusals
from ajar.council.seats import EXECUTIVE
from ajar.council.turn.moves import Move
from ajar.engines.engine import LIKELIEST
from ajar.engines.fitting import NOTE_TOKENS, room_beside, shared
from ajar.house.audit import calls
from ajar.house.audit.calls import Call, Occasion, Question
from ajar.house.audit.purposes import OnLetter, Purpose
from ajar.house.prompts.prompt import Block, cost, note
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
            quick = await reading.with_those_after(tx, letter)
            lines = await consent.lines_in(tx, letter.id)
        together = await _that_fit(nova, quick)
        if together and lines:
            await consent.ask_each(nova, turn, together[-1], lines)
        elif together:
            await read_letter(nova, turn, together[-1], together[:-1])
        # Committed letter by letter: her reply need not wait for the rest of the turn, and the
        # envelope that she sees next is true.
        async with nova.db.write() as tx:
            made = await calls.during(tx, turn)
            await settling.settle(tx, nova.name, turn.number, made)
        nova.bell.ring()
    async with nova.db.read() as tx:
        read = [await shelf.find(tx, subject.id) for subject in settling.last_calls(made)]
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


async def _that_fit(nova: Nova, quick: Sequence[Letter]) -> list[Unsealed]:
    """Quick messages are read in one part. Those that find no room there wait on."""
    engine = nova.executive
    together: list[Unsealed] = []
    for letter in quick:
        if one := await looking.unseal(nova, letter, together):
            if together and cost(engine, *map(_body, [*together, one])) > engine.context // 4:
                break
            together.append(one)
    # A model may have been at work on a later one's files while an earlier one was withdrawn.
    async with nova.db.read() as tx:
        return [one for one in together if await reading.unseal(tx, one.letter)]


def _body(unsealed: Unsealed, lead: str = "Now they write:") -> Block:
    source = str(OnLetter(unsealed.letter.id))
    return Block(WritePath.LETTER, source, unsealed.body, lead, "quoted", from_member=True)


async def read_letter(
    nova: Nova, turn: Occasion, unsealed: Unsealed, before: Sequence[Unsealed] = ()
) -> None:
    """Her one reply answers the quick messages `before` it too."""
    engine, subject, together = nova.executive, OnLetter(unsealed.letter.id), [*before, unsealed]
    sender = Block(WritePath.LETTER, str(subject), unsealed.letter.sender, "From:", "quoted")
    *earlier, body = (_body(one, "" if n else "Now they write:") for n, one in enumerate(together))
    about = await _about(nova, turn, together, [sender, *earlier, body])
    for_notes = room_beside(engine, framed(nova, sender, nova.frame("notes", part=1, parts=2))) // 3
    pictures = await looking.pictures(nova, together)
    parts = [body.text] if before else _parts(nova, sender, body, for_notes, pictures)
    notes: list[Block] = []
    if about.news and engine.weighs and await _still_there(nova, together):
        begun = await opening.first_words(nova, turn, subject, [sender, *earlier, body], about)
        if begun is None:
            return
        about = replace(about, opening=begun)
    for n, text in enumerate(parts, 1):
        if not await _still_there(nova, together):
            return
        lead = f"It is long. Part {n} of {len(parts)} says:" if parts[1:] else body.lead
        carried = _carried(nova, notes, for_notes)
        given = [sender, *carried, *earlier, replace(body, text=text, lead=lead)]
        if n == len(parts):
            ask = nova.frame("reply", part=n, parts=n)
            prompt = await reply_prompt(nova, together, [*given, *pictures], ask, about)
            # Her record has one true answer. But a server's model may reason, and loop when cold.
            dice = LIKELIEST if engine.weighs and about.topic != topics.OTHER else COOLER
            await nova.speak(Question(turn, EXECUTIVE, Purpose.REPLY, prompt, subject), dice)
            return
        prompt = framed(nova, *given, nova.frame("notes", part=n, parts=len(parts)))
        said = await nova.speak(Question(turn, EXECUTIVE, Purpose.NOTES, prompt, subject))
        if (noted := refusals.to_go_on_with(said)) is None:
            return
        lead = f"Your notes on part {n}:"
        notes.append(Block(WritePath.NOTES, EXECUTIVE, noted, lead, "quoted", from_member=True))


async def _still_there(nova: Nova, together: Sequence[Unsealed]) -> bool:
    """One may have been withdrawn during the last call."""
    async with nova.db.read() as tx:
        return all([await reading.unseal(tx, one.letter) for one in together])


async def _about(
    nova: Nova, turn: Occasion, together: Sequence[Unsealed], given: Sequence[Block]
) -> topics.About:
    async with nova.db.read() as tx:
        post = await posts.behind(tx, nova, [one.letter for one in together])
    said = "\n".join(one.body for one in together)
    about = await topics.about(said, on_a_post=posts.is_a_topic(post))
    not_found = await lookup.finds_nothing(nova, turn, together[-1].letter, given, about)
    return replace(about, not_found=not_found)


def _parts(
    nova: Nova, sender: Block, body: Block, for_notes: int, pictures: Sequence[Block]
) -> list[str]:
    """The last, which may be the only one, leaves room for her life, recall and pictures."""
    engine = nova.executive
    room = room_beside(engine, framed(nova, sender, nova.frame("reply", part=2, parts=2)))
    for_memory = engine.context // 5 + cost(engine, *pictures)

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
