"""Lays out the prompt in which she answers a letter, with what it asks about beside it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, product

from ajar.council.mail import language, life, posts, topics
from ajar.council.mail.remembering import Recalled, outline, remember
from ajar.council.mail.topics import (
    CONCLUDED,
    LATELY,
    LETTERS,
    OTHER,
    PAST,
    READING,
    SPAN,
    THINKING,
    TIME,
)
from ajar.council.nova import Nova
from ajar.council.turn import turns
from ajar.engines.fitting import NOTE_TOKENS, room_beside
from ajar.house.audit.record import HOUSE
from ajar.house.prompts.prompt import Block, Prompt, assistant, cost, note, system, user
from ajar.house.prompts.write_paths import WritePath
from ajar.mailbox.reading import Unsealed

BESIDE_RECALL = 2400
PARTS_OF_DAY = ("at night", "in the morning", "in the afternoon", "in the evening")


def framed(nova: Nova, *blocks: Block) -> Prompt:
    return system(nova.role("correspondent")), user(*blocks)


@dataclass(frozen=True)
class _Page:
    nova: Nova
    about: topics.About
    hers: life.Life
    times: Block
    sender: Block
    words: list[Block]
    """What leads up to the letter, such as the post that it replies to, and then the letter."""
    ask: Block
    tongue: list[Block]

    def bare(self, width: int, recalled: Recalled) -> Prompt:
        far, near = self._record(width, recalled)
        return framed(self.nova, *far, self.sender, *near, *self.words, self.ask, *self.tongue)

    def taught(self, width: int, recalled: Recalled, *, gap: bool) -> Prompt:
        """With examples. `gap` is whether her record lacks what the letter asks about."""
        nova, topic = self.nova, self.about.topic
        far, last = self._record(width, recalled)
        real = [replace(self.sender, lead="Those were examples. The real sender is:")]
        words, begun = self.words, []
        if opening := self.about.opening:
            letter = [x for x in words if x.path is WritePath.LETTER]
            begun, real = [user(*real, *letter), assistant(opening)], []
            again = [replace(x, path=WritePath.CORRESPONDENCE) for x in letter]
            words = [x for x in words if x not in letter]
            words += self.about.only(again, "Now they ask:", news=False)
        last += words
        # It follows an example best when nothing but the letter comes last, as in the example.
        (last if topic == OTHER else far).append(self.ask)
        case = {"topic": topic, "has": bool(recalled.blocks), "gap": gap, "foreign": self.tongue}
        case |= {
            "news": self.about.news and not opening,
            "concluded": bool(self.hers.conclusion.lead),
        }
        last += [hint] if (hint := nova.frame("reply_hint", **case)).text else []
        first, *examples = nova.examples("reply_examples", **case)
        return (
            *framed(nova, *far, *first.blocks),
            *examples,
            *begun,
            user(*real, *last, *self.tongue),
        )

    def _record(self, width: int, recalled: Recalled) -> tuple[list[Block], list[Block]]:
        """What stands far from the letter, and what stands near it."""
        hers = self.hers
        record = {
            READING: hers.read(width) if width else [],
            CONCLUDED: hers.concluded(width) if width else [],
            THINKING: hers.thinking(width) if width else [note("(Your record does not fit here.)")],
            TIME: [self.times],
            PAST: _told_of(recalled),
        }
        # The date is short and asked for in many ways, so it is always near.
        # An outline takes the place of her letters, if there is one to give.
        outlined = (
            (self.about.topic,) if self.about.topic in (LATELY, SPAN) and recalled.blocks else ()
        )
        asked = [x for x in (*self.about.asked, TIME) if x not in outlined]
        parts = dict.fromkeys(PAST if x in (*LETTERS, OTHER) else x for x in asked)
        near = [record.pop(x, []) for x in reversed(parts)]
        return [*chain(*record.values())], [*chain(*near)]


async def reply_prompt(
    nova: Nova,
    together: Sequence[Unsealed],
    given: Sequence[Block],
    ask: Block,
    about: topics.About,
) -> Prompt:
    """`together` are the quick messages that get one reply.

    `given` is their sender, and then their words, or the last part and her notes.
    """
    letter, engine, local = together[-1].letter, nova.executive, nova.settings.council.local
    async with nova.db.read() as tx:
        now = await turns.last_began(tx) or tx.now
        hers = await life.gather(tx, nova, letter, now)
        before = await outline(tx, nova, letter, now, about.topic)
        before += await posts.behind(tx, nova, [one.letter for one in together])
    bodies = [one.body for one in together]
    in_it = await language.in_theirs(nova, bodies)
    # Given the name of a time zone, a small model makes up a local time to go with it.
    part = PARTS_OF_DAY[local(now).hour // 6]
    times = f"It is now {local(now):%A %-d %B %Y, %H:%M} {part}."
    times += f" Their new letter was sent {life.ago(now - letter.at)}."
    sender, *words = given
    when = Block(WritePath.TIME, HOUSE, times)
    page = _Page(nova, about, hers, when, sender, [*before, *words], ask, in_it)

    characters = nova.settings.mail.prompt_characters
    tokens = room_beside(engine, page.bare(0, Recalled([], whole=False)))
    tokens -= min(cost(engine, *hers.told(300)), tokens // 2) + NOTE_TOKENS
    for_recall = characters - BESIDE_RECALL - len(str(user(*before)))
    earlier = await remember(nova, letter, "\n".join(bodies), tokens, max(for_recall, 0))
    characters += max(sum(len(b.text) for b in given if b.from_member) - topics.SHORT_LETTER, 0)
    held = {READING: hers.reading, **dict.fromkeys(LETTERS, earlier.blocks)}
    gap = about.not_found or not held.get(about.topic, True)
    for taught, width in product((True, False), life.WIDTHS):
        whole = page.taught(width, earlier, gap=gap) if taught else page.bare(width, earlier)
        if room_beside(engine, whole) >= 0 and len("\n\n".join(map(str, whole))) < characters:
            return whole
    return page.bare(0, earlier)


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
