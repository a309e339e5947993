"""Keeps a letter's text off every page until she has answered or shelved it.

A stored prompt holds a letter from the moment of the call, even if that call then fails. An open
letter is shown as soon as her council may hear it.
"""

from collections.abc import Iterable
from dataclasses import replace

from ajar.house.audit.calls import Call, StoredBlock, StoredMessage
from ajar.house.audit.purposes import OnLetter, letter_in
from ajar.house.database import Transaction
from ajar.house.privacy.erasure import among
from ajar.house.prompts.write_paths import WritePath

SEALED = "[not shown, since she has not answered or shelved this letter]"
_PRIVATE = {path.label for path in WritePath if path.private}


async def unread(tx: Transaction, letters: Iterable[int | None]) -> set[int]:
    rows = await tx.rows(
        "SELECT id FROM letters WHERE state NOT IN ('answered', 'shelved') AND NOT (open AND seen)"
        f" AND id {among(set(filter(None, letters)))}"
    )
    return {letter for (letter,) in rows}


async def covered(
    tx: Transaction, call: Call, prompt: list[StoredMessage]
) -> tuple[Call, list[StoredMessage]]:
    about = call.subject.id if isinstance(call.subject, OnLetter) else None
    sources = [letter_in(block.source) for message in prompt for block in message.blocks]
    hidden = await unread(tx, [about, *sources])

    def shown(block: StoredBlock) -> StoredBlock:
        of_it = letter_in(block.source) in hidden or (about in hidden and block.path in _PRIVATE)
        return replace(block, text=SEALED) if of_it else block

    return (
        replace(call, raw=SEALED) if about in hidden and call.raw else call,
        [replace(message, blocks=tuple(map(shown, message.blocks))) for message in prompt],
    )
