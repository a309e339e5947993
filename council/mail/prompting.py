"""Lays out the prompt in which she answers a letter, with what all letters share first."""

from collections.abc import Sequence
from dataclasses import replace

from ajar.council.mail import life
from ajar.council.mail.remembering import Recalled, remember
from ajar.council.nova import Nova
from ajar.council.turn import turns
from ajar.engines.fitting import NOTE_TOKENS, fitted, room_beside, shared
from ajar.house.audit.purposes import OnLetter
from ajar.house.audit.record import HOUSE
from ajar.house.database import Transaction
from ajar.house.prompts.prompt import Block, Prompt, cost, note, system, user
from ajar.house.prompts.write_paths import WritePath
from ajar.mailbox import quotations, shelf
from ajar.mailbox.letter import Letter
from ajar.mailbox.reading import Unsealed

SHORT_LETTER = 300
"""A letter's characters past these do not count towards `[mail] prompt_characters`."""
BESIDE_RECALL = 2400
POST = 1000


def framed(nova: Nova, *blocks: Block) -> Prompt:
    return system(nova.role("correspondent")), user(*blocks)


async def reply_prompt(
    nova: Nova, unsealed: Unsealed, given: Sequence[Block], before: Sequence[Unsealed] = ()
) -> Prompt:
    """`given` is the letter, or its last part and her notes, and then the question.

    `before` are the quick messages that came before it, and that `given` holds too.
    """
    letter, engine, local = unsealed.letter, nova.executive, nova.settings.council.local
    together = [*before, unsealed]
    async with nova.db.read() as tx:
        now = await turns.last_began(tx) or tx.now
        hers = await life.gather(tx, nova, letter, now)
        post = await _replied_to(tx, nova, together[0].letter)
        post += await _quoted(tx, nova, [one.letter for one in together])
    today = f"It is now {local(now):%A %-d %B %Y, %H:%M %Z}."
    sent = f"A new letter, sent {life.ago(now - letter.at)}:"

    def prompt(width: int, recalled: Sequence[Block]) -> Prompt:
        told = hers.told(width) if width else [note("(Your record does not fit here.)")]
        times = [Block(WritePath.TIME, HOUSE, text) for text in (today, sent)]
        return framed(nova, *told, times[0], *recalled, *post, times[1], *given)

    characters = nova.settings.mail.prompt_characters
    tokens = room_beside(engine, prompt(0, []))
    tokens -= min(cost(engine, *hers.told(300)), tokens // 2) + NOTE_TOKENS
    for_recall = characters - BESIDE_RECALL - len(str(user(*post)))
    said = "\n".join(one.body for one in together)
    earlier = _told_of(await remember(nova, letter, said, tokens, max(for_recall, 0)))
    characters += max(sum(len(b.text) for b in given if b.from_member) - SHORT_LETTER, 0)
    for width in life.WIDTHS:
        whole = prompt(width, earlier)
        if room_beside(engine, whole) >= 0 and len("\n\n".join(map(str, whole))) < characters:
            return whole
    return prompt(0, earlier)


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
    (start,) = life.shortened([block], POST)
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


def _told_of(recalled: Recalled) -> list[Block]:
    if not recalled.whole:
        return [note("Some of your earlier letters with this sender:"), *recalled.blocks]
    if not recalled.blocks:
        return [
            note("This is the first letter from this sender. You two have never spoken before.")
        ]
    return [
        note("Your earlier letters with this sender:"),
        *recalled.blocks,
        note("That is all that you two have ever said to each other."),
    ]
