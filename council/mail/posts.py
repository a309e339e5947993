"""The post or message that a letter replies to, as her prompt may hold it."""

from collections.abc import Sequence
from dataclasses import replace

from ajar.council.mail import life
from ajar.council.nova import Nova
from ajar.engines.fitting import fitted, shared
from ajar.house.audit.purposes import OnLetter, letter_in
from ajar.house.audit.record import HOUSE
from ajar.house.database import Transaction
from ajar.house.prompts.prompt import Block, note
from ajar.house.prompts.write_paths import WritePath
from ajar.mailbox import quotations, shelf
from ajar.mailbox.letter import Letter

CHARACTERS = 1000


async def behind(tx: Transaction, nova: Nova, letters: Sequence[Letter]) -> list[Block]:
    """`letters` are the quick messages that get one reply."""
    return await _replied_to(tx, nova, letters[0]) + await _quoted(tx, nova, letters)


def is_a_topic(post: Sequence[Block]) -> bool:
    """In a conversation, every letter replies to her last answer. Any other post is its topic."""
    return not all(x.path is WritePath.REPLIED_TO and letter_in(x.source) for x in post)


async def _replied_to(tx: Transaction, nova: Nova, letter: Letter) -> list[Block]:
    if (post := await shelf.replied_to(tx, letter)) is None:
        return []
    if post.letter and post.letter.sender_id != letter.sender_id:
        return [note("The new letter replies to what you wrote to someone else. That is private.")]
    whose = {nova.name: "you", HOUSE: "the house"}.get(post.author, post.author)
    lead = f"The new letter replies to this post, which {whose} wrote:"
    block = Block(WritePath.REPLIED_TO, post.author, post.text, lead, "quoted", from_member=True)
    if post.letter:
        block = replace(block, source=str(OnLetter(post.letter.id)))
    else:
        block = await life.discreet(tx, block, letter)
    (start,) = life.shortened([block], CHARACTERS)
    return fitted(nova.executive, start, nova.executive.context // 10)


async def _quoted(tx: Transaction, nova: Nova, letters: Sequence[Letter]) -> list[Block]:
    lead = "The new letter is about this message, which someone posted in the channel:"
    texts = {await quotations.in_letter(tx, letter.id): letter.id for letter in letters}
    blocks = [
        Block(WritePath.QUOTED_MESSAGE, str(OnLetter(id_)), text, lead, "quoted", from_member=True)
        for text, id_ in texts.items()
        if text
    ]
    gone = [note("The new letter replies to a message that is gone.")] * ("" in texts)
    return [*shared(nova.executive, blocks, nova.executive.context // 10), *gone]
