"""Tells what a letter asks about, so that her prompt can put that part of her record beside it.

A small model heeds only what stands next to the question, and makes up the rest. Nothing is left
out because of a topic, so a wrong guess costs only the order of the prompt and its examples.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from ajar.council.oversight import sentences

THINKING, READING, TIME, BODY = "thinking", "reading", "time", "body"
CONCLUDED = "concluded"
"""Her last conclusion. It answers an earlier seed, and beside today's she would mix the two."""
PAST = "past"
"""Something particular that the two may have said to each other."""
LATELY = "lately"
"""Their correspondence as a whole, or its first or last letter."""
OTHERS = "others"
"""Other people's letters."""
TOPICS = (THINKING, CONCLUDED, READING, TIME, BODY, PAST, LATELY, OTHERS)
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
    topic: str
    """The one thing that a short letter asks about, or else `OTHER`."""
    not_found: bool = False
    """Whether a look through her record found nothing of it."""


async def about(letter: str, *, on_a_post: bool) -> About:
    asked = await asked_about(letter)
    return About(asked, OTHER if on_a_post or len(letter) > SHORT_LETTER else asked[0])


async def asked_about(letter: str) -> list[str]:
    """The surest first. `OTHER` is last if it asks about none, or has news of the sender's own."""
    said = sentences.split(letter)[-SENTENCES:]
    kinds = await sentences.classify("topics", said) or []
    # Beside a question, a statement counts for less.
    weights = [1 if sentences.asks(x) or not any(map(sentences.asks, said)) else 0.6 for x in said]
    weighed = list(zip(weights, kinds, strict=False))
    odds = {topic: max((w * one[topic] for w, one in weighed), default=0) for topic in TOPICS}
    likely = [topic for topic in TOPICS if odds[topic] > LIKELY]
    news = any(
        one[OTHER] > 0.5 and len(x) > NEWS_CHARACTERS and not sentences.asks(x)
        for x, one in zip(said, kinds, strict=False)
    )
    return sorted(likely, key=odds.__getitem__, reverse=True) + [OTHER] * (news or not likely)
