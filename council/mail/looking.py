"""Opens a letter's files once she has opened it: she sees its pictures, or is told of them."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from ajar.council.nova import Nova
from ajar.council.seats import EXECUTIVE
from ajar.engines.perception import DESCRIBER, TRANSCRIBER, Reader
from ajar.house.audit import alarms, record
from ajar.house.audit.purposes import OnLetter
from ajar.house.errors import AjarError
from ajar.house.prompts.picture import LEAST_TOKENS, Picture
from ajar.house.prompts.prompt import Block
from ajar.house.prompts.write_paths import WritePath
from ajar.mailbox import files, outbox, reading
from ajar.mailbox.files import File, Unread
from ajar.mailbox.letter import Letter
from ajar.mailbox.reading import Unsealed

_TOLD = {
    DESCRIBER: "[{label}, as a small model ({model}) describes it. It may be wrong.]\n{words}",
    TRANSCRIBER: "[{label}, as a small model ({model}) hears it. It may mishear.]\n{words}",
}
_NOTHING = "[{label}: a small model ({model}) makes out no words for it.]"
_FAILED = "[{label}, {name}: not readable, through a fault of the house's.]"


async def unseal(nova: Nova, letter: Letter, before: Sequence[Unsealed]) -> Unsealed | None:
    """A model that sees gets as many pictures as fit beside those of the messages `before`."""
    async with nova.db.read() as tx:
        waiting = await files.without_words(tx, letter.id)
    room = _tokens(nova) // LEAST_TOKENS - sum(len(one.pictures) for one in before)
    seen = [id_ for id_, file in waiting.items() if file.seconds is None][:room]
    broken: set[Reader] = set()
    for id_, file in waiting.items():
        words, failed = (None, False) if id_ in seen else await _words(nova, file, broken)
        async with nova.db.write() as tx:
            still_there = await files.keep_words(tx, id_, words, failed=failed)
        if not still_there:  # the letter was edited or withdrawn meanwhile
            return await unseal(nova, letter, before)
    if broken:
        await _tell_sender(nova, letter)
    async with nova.db.read() as tx:
        unsealed = await reading.unseal(tx, letter)
    return unsealed and replace(unsealed, pictures=tuple(waiting[id_] for id_ in seen))


async def pictures(nova: Nova, together: Sequence[Unsealed]) -> list[Block]:
    """The stored prompt keeps each one's name, and the letter its bytes."""
    shown = [(one.letter.id, file) for one in together for file in one.pictures]
    return [
        Block(
            WritePath.PICTURE,
            str(OnLetter(letter)),
            file.name,
            f"{file.label}, which you see here:",
            "quoted",
            from_member=True,
            picture=await asyncio.to_thread(Picture.within, _tokens(nova) // len(shown), file.data),
        )
        for letter, file in shown
    ]


def _tokens(nova: Nova) -> int:
    """For all the pictures in one prompt."""
    return nova.executive.context // 4 if nova.seats[EXECUTIVE].settings.sees else 0


async def _words(nova: Nova, file: File, broken: set[Reader]) -> tuple[str, bool]:
    """What she is told, and whether its model failed. One that is `broken` is not tried again."""
    reader = DESCRIBER if file.seconds is None else TRANSCRIBER
    cause = f"reader:{reader.module}"
    if reader not in broken:
        try:
            words = await reader.read(file.data)
        except AjarError as error:
            broken.add(reader)
            async with nova.db.write() as tx:
                await alarms.sound(tx, cause, f"A letter's file went unread. {error}")
        else:
            async with nova.db.write() as tx:
                await alarms.clear(tx, cause)
            told = _TOLD[reader] if words else _NOTHING
            return told.format(label=file.label, model=reader.name, words=words), False
    return _FAILED.format(label=file.label, name=file.name), True


async def _tell_sender(nova: Nova, letter: Letter) -> None:
    async with nova.db.write() as tx:
        names = (await files.failed_names(tx)).get(letter.id, [])
        told = files.notice(letter.language, (Unread(name, "failed") for name in names))
        if letter.address:
            key = f"unread:{letter.id}:opened"
            await outbox.queue(tx, key, "notice", record.HOUSE, letter.address, told)
