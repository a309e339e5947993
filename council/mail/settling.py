"""What her stored calls about a letter come to: a reply, a silence, or a reading cut short."""

from collections import defaultdict
from collections.abc import Sequence

from ajar.council.oversight import consent, refusals
from ajar.council.turn import opened
from ajar.council.turn.moves import MAILBOX
from ajar.house.audit import calls
from ajar.house.audit.calls import Call, StoredBlock
from ajar.house.audit.outcomes import Fault, words_of
from ajar.house.audit.purposes import OnLetter, Purpose, letter_in
from ajar.house.database import Transaction
from ajar.house.prompts.prompt import Block
from ajar.house.prompts.write_paths import WritePath
from ajar.mailbox import reading, shelf
from ajar.mailbox.letter import Letter


async def settle(tx: Transaction, name: str, turn: int, made: Sequence[Call]) -> None:
    """Applies what she said to each letter. Doing it twice changes nothing."""
    for subject in last_calls(made):
        letter = await shelf.find(tx, subject.id)
        if letter.shown_turn == turn:
            continue
        about = [call for call in made if call.subject == subject]
        await consent.settle(tx, name, turn, about)
        await _settle_reply(tx, name, turn, letter, about)


async def _settle_reply(
    tx: Transaction, name: str, turn: int, letter: Letter, about: Sequence[Call]
) -> None:
    """If one of the messages that she read was withdrawn meanwhile, her reply is not sent."""
    held = {letter.id: ""} | await _as_read(tx, about)
    found = [await reading.unseal(tx, await shelf.find(tx, id_)) for id_ in sorted(held)]
    together = [one for one in found if one and one.letter.state == "waiting"]
    whole = len(together) == len(found)
    reply, left = whole and reply_to(OnLetter(letter.id), about), whole and _left_it(about)
    for one in together:
        read = held[one.letter.id]
        if about[-1].purpose is not Purpose.REPLY and one.body.startswith(read):
            read = one.body  # she broke off, and no edit has changed what she had read
        if letter.open and (reply or left) and not one.letter.seen:
            heard = Block(WritePath.OPENED, str(OnLetter(one.letter.id)), read, from_member=True)
            await opened.remember(tx, MAILBOX, [heard], one.letter.id)
        if not reply and one.letter.shown_turn != turn:
            await reading.leave(tx, one.letter, turn, seen=left and read == one.body)
        elif reply and read != one.body:
            await reading.keep_as_read(tx, one.letter, read)
    if reply:
        await reading.answer(tx, letter, turn, name, reply, [x.letter for x in together[:-1]])


def _left_it(about: Sequence[Call]) -> bool:
    """Whether her own silence ended the reading, and no fault, stop or limit of the house's."""
    *earlier, last = about
    needed = [last, *(call for call in earlier if call.purpose is not Purpose.LOOKUP)]
    failed = any(isinstance(call.outcome, Fault) for call in needed)
    return not (failed or words_of(last.outcome) or "cut" in last.detail)


async def _as_read(tx: Transaction, about: Sequence[Call]) -> dict[int, str]:
    """Each message, by its letter's id, as her stored prompts held it."""
    read: dict[int, str] = defaultdict(str)
    for call in about:
        if call.purpose in (Purpose.NOTES, Purpose.REPLY):
            given = [b for message in await calls.prompt_of(tx, call.id) for b in message.blocks]
            for block in [b for b in given if b.path == WritePath.LETTER.label][1:]:
                read[letter_in(block.source) or 0] += block.text
    return read


def holds_letter(blocks: Sequence[StoredBlock]) -> bool:
    """Whether a stored prompt has a letter's words, beside its sender's name."""
    return sum(block.path == WritePath.LETTER.label for block in blocks) > 1


def is_reading(call: Call) -> bool:
    return isinstance(call.subject, OnLetter)


def last_calls(made: Sequence[Call]) -> dict[OnLetter, Call]:
    """For each letter that was put before her, the last call about it."""
    return {call.subject: call for call in made if isinstance(call.subject, OnLetter)}


def reply_to(subject: OnLetter, made: Sequence[Call]) -> str | None:
    """Her words alone. Notes or an opening are no reply, but a refusal to read on is one."""
    about = [call for call in made if call.subject == subject and words_of(call.outcome)]
    said = [
        call
        for call in about
        if call.purpose in (Purpose.REPLY, Purpose.QUOTE)
        or refusals.to_go_on_with(call.outcome) is None
    ]
    sent = [x for x in about if x in said or (said and x.purpose is Purpose.OPENING)]
    return "\n\n".join(str(words_of(call.outcome)) for call in sent) or None
