"""Lays out the prompt in which she answers a letter, with what it asks about beside it."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, product

from ajar.council.mail import language, life, topics
from ajar.council.mail.remembering import Recalled, remember
from ajar.council.mail.topics import BODY, LATELY, OTHER, OTHERS, PAST, READING, THINKING, TIME
from ajar.council.nova import Nova
from ajar.council.turn import turns
from ajar.engines.fitting import NOTE_TOKENS, fitted, room_beside, shared
from ajar.house.audit.purposes import OnLetter, letter_in
from ajar.house.audit.record import HOUSE
from ajar.house.database import Transaction
from ajar.house.prompts.prompt import Block, Prompt, cost, note, system, user
from ajar.house.prompts.write_paths import WritePath
from ajar.mailbox import quotations, shelf
from ajar.mailbox.letter import Letter
from ajar.mailbox.reading import Unsealed

BESIDE_RECALL = 2400
POST = 1000


def framed(nova: Nova, *blocks: Block) -> Prompt:
    return system(nova.role("correspondent")), user(*blocks)


async def reply_prompt(
    nova: Nova, together: Sequence[Unsealed], given: Sequence[Block], ask: Block, *, not_found: bool
) -> Prompt:
    """`together` are the quick messages that get one reply.

    `given` is their sender, and then their words, or the last part and her notes. `not_found` is
    whether a look through her record found nothing of what they ask about.
    """
    letter, engine, local = together[-1].letter, nova.executive, nova.settings.council.local
    async with nova.db.read() as tx:
        now = await turns.last_began(tx) or tx.now
        hers = await life.gather(tx, nova, letter, now)
        post = await _replied_to(tx, nova, together[0].letter)
        post += await _quoted(tx, nova, [one.letter for one in together])
    bodies = [one.body for one in together]
    said, tongue = "\n".join(bodies), await asyncio.to_thread(language.written_in, bodies)
    in_it = [nova.frame("language", language=tongue)] if tongue else []
    asked = await topics.asked_about(said)
    # In a conversation, every letter replies to her last answer. Any other post is its topic.
    talk = all(x.path is WritePath.REPLIED_TO and letter_in(x.source) for x in post)
    topic = asked[0] if len(said) <= topics.SHORT_LETTER and talk else OTHER
    times = f"It is now {local(now):%A %-d %B %Y, %H:%M %Z}."
    times += f" Their new letter was sent {life.ago(now - letter.at)}."
    sender, *words = given

    def prompt(width: int, recalled: Recalled, gap: bool | None) -> Prompt:
        """With no examples if `gap` is None."""
        record = {
            READING: hers.read(width) if width else [],
            THINKING: hers.thinking(width) if width else [note("(Your record does not fit here.)")],
            TIME: [Block(WritePath.TIME, HOUSE, times)],
            PAST: _told_of(recalled),
        }
        # The date is short and asked for in many ways, so it is always near.
        parts = dict.fromkeys(PAST if x in (LATELY, OTHER) else x for x in (*asked, TIME))
        near = [record.pop(x, []) for x in reversed(parts)]
        far, last = [*chain(*record.values())], [*chain(*near), *post, *words]
        if gap is None:
            return framed(nova, *far, sender, *last, ask, *in_it)
        # It follows an example best when nothing but the letter comes last, as in the example.
        (last if topic == OTHER else far).append(ask)
        case = {"topic": topic, "has": bool(recalled.blocks), "gap": gap, "news": OTHER in asked}
        case["concluded"] = bool(hers.conclusion.lead)
        last += [hint] if (hint := nova.frame("reply_hint", **case)).text else []
        first, *examples = nova.examples("reply_examples", **case)
        real = replace(sender, lead="Those were examples. The real sender is:")
        return *framed(nova, *far, *first.blocks), *examples, user(real, *last, *in_it)

    characters = nova.settings.mail.prompt_characters
    tokens = room_beside(engine, prompt(0, Recalled([], whole=False), None))
    tokens -= min(cost(engine, *hers.told(300)), tokens // 2) + NOTE_TOKENS
    for_recall = characters - BESIDE_RECALL - len(str(user(*post)))
    earlier = await remember(nova, letter, said, tokens, max(for_recall, 0))
    characters += max(sum(len(b.text) for b in given if b.from_member) - topics.SHORT_LETTER, 0)
    lacks = {
        PAST: not_found or not earlier.blocks,
        READING: not_found or not hers.reading,
        THINKING: not_found,
    }.get(topic, topic in (BODY, OTHERS))
    for gap, width in product((lacks, None), life.WIDTHS):
        whole = prompt(width, earlier, gap)
        if room_beside(engine, whole) >= 0 and len("\n\n".join(map(str, whole))) < characters:
            return whole
    return prompt(0, earlier, None)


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
