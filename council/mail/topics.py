"""Tells what a letter asks about, so that her prompt can put that part of her record beside it.

A small model heeds only what stands next to the question, and makes up the rest. Nothing is left
out because of a topic, so a wrong guess costs only the order of the prompt and its examples.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ajar.council.oversight import sentences
from ajar.house.prompts.prompt import Block

THINKING, READING, TIME, BODY = "thinking", "reading", "time", "body"
CONCLUDED = "concluded"
"""Her last conclusion. It answers an earlier seed, and beside today's she would mix the two."""
PAST = "past"
"""Something particular that the two may have said to each other."""
LATELY = "lately"
"""What was said in their last exchange."""
SPAN = "span"
"""How their correspondence began, how long it is, and when they last wrote."""
SENDER = "sender"
"""What she knows of them, all in all."""
LETTERS = (PAST, LATELY, SPAN, SENDER)
OTHERS = "others"
"""Other people's letters."""
TOPICS = (THINKING, CONCLUDED, READING, TIME, BODY, *LETTERS, OTHERS)
OTHER = "other"
SENTENCES = 8
LIKELY = 0.35
SHORT_LETTER = 300
"""A longer one is about more than one thing."""
NEWS_CHARACTERS = 20
"""A shorter statement is a greeting."""


@dataclass(frozen=True)
class About:
    asked: Sequence[str]
    """The surest first."""
    topic: str
    """The one thing that a short letter asks about, or else `OTHER`."""
    news: Sequence[str]
    """The sentences in which the sender tells her something of their own."""
    not_found: bool = False
    """Whether a look through her record found nothing of it."""
    opening: Block | None = None
    """Her word on the news, if she has given it already."""

    def only(self, words: Sequence[Block], lead: str, *, news: bool) -> list[Block]:
        """The letter's news, or else the rest of it."""
        texts = (
            " ".join(x for x in sentences.split(block.text) if (x in self.news) == news)
            for block in words
        )
        kept = [
            replace(x, text=text, lead="") for x, text in zip(words, texts, strict=True) if text
        ]
        return [replace(x, lead=lead) for x in kept[:1]] + kept[1:]


async def about(letter: str, *, on_a_post: bool = False) -> About:
    said = sentences.split(letter)[-SENTENCES:]
    kinds = await sentences.classify("topics", said) or []
    # Beside a question, a statement counts for less.
    weights = [1 if sentences.asks(x) or not any(map(sentences.asks, said)) else 0.6 for x in said]
    weighed = list(zip(weights, kinds, strict=False))
    odds = {topic: max((w * one[topic] for w, one in weighed), default=0) for topic in TOPICS}
    asked = sorted((x for x in TOPICS if odds[x] > LIKELY), key=odds.__getitem__, reverse=True)
    news = [x for x, one in zip(said, kinds, strict=False) if _is_news(x, one, asked)]
    if asked and not on_a_post and len(letter) <= SHORT_LETTER:
        return About(asked, asked[0], news)
    return About(asked + [OTHER] * bool(news or not asked), OTHER, [])


def _is_news(sentence: str, odds: sentences.Odds, asked: Sequence[str]) -> bool:
    """A line in brackets is the house's, such as its label on a voice note."""
    stated = not sentences.asks(sentence) and not sentence.startswith("[")
    apart = all(odds[topic] <= LIKELY for topic in (*asked, PAST))
    return stated and apart and len(sentence) > NEWS_CHARACTERS
