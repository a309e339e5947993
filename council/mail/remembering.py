"""Puts before her the earlier exchanges that bear on a letter, word for word and dated."""

from dataclasses import dataclass

from ajar.council.nova import Nova
from ajar.house.audit.purposes import OnLetter
from ajar.house.clock import spoken
from ajar.house.prompts.prompt import Block, cost
from ajar.house.prompts.write_paths import WritePath
from ajar.mailbox.letter import Letter

CHARACTERS = 4100


@dataclass(frozen=True)
class Recalled:
    blocks: list[Block]
    """Oldest first."""
    whole: bool
    """They are all of the correspondence, and not a selection."""


async def remember(
    nova: Nova, letter: Letter, body: str, tokens: int, characters: int = CHARACTERS
) -> Recalled:
    """Opens transactions of its own."""
    async with nova.db.read() as tx:
        rows = await tx.rows(
            "SELECT id, at, body, text FROM letters JOIN replies ON replies.letter = id"
            " JOIN letter_bodies ON letter_bodies.letter = id"
            " WHERE sender_id = ? AND place = ? ORDER BY id DESC LIMIT ?",
            letter.sender_id,
            letter.place,
            characters // 20,
        )
    blocks: list[Block] = []
    for id_, at, wrote, replied in rows:
        pair = [
            Block(WritePath.CORRESPONDENCE, str(OnLetter(id_)), text, lead, "quoted", True)
            for text, lead in ((wrote, f"On {spoken(at)} they wrote:"), (replied, "You replied:"))
        ]
        tokens -= cost(nova.executive, *pair)
        characters -= sum(len(f"{block}\n\n") for block in pair)
        if min(tokens, characters) < 0:
            return Recalled(blocks, whole=False)
        blocks = pair + blocks
    return Recalled(blocks, whole=True)
