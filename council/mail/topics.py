"""Tells what a letter asks about, so that her prompt can put that part of her record beside it.

A small model heeds only what stands next to the question, and makes up the rest. Nothing is left
out because of a topic, so a wrong guess costs only the order of the prompt and its examples.
"""

from collections.abc import Sequence

from ajar.council.oversight import sentences
from ajar.engines import encoder

THINKING, READING, TIME, BODY = "thinking", "reading", "time", "body"
PAST = "past"
"""Something particular that the two may have said to each other."""
LATELY = "lately"
"""Their correspondence as a whole, or its first or last letter."""
OTHERS = "others"
"""Other people's letters."""
TOPICS = (THINKING, READING, TIME, BODY, PAST, LATELY, OTHERS)
OTHER = "other"
SENTENCES = 8
LIKELY = 0.4
CLOSE = 0.33
"""The cosine from which a sentence may hold what a question asks."""


async def asked_about(letter: str) -> list[str]:
    """The surest first. It is `OTHER` alone if the letter asks about none of the topics."""
    said = sentences.split(letter)[-SENTENCES:]
    kinds = await sentences.classify("topics", said) or []
    # Beside a question, a statement counts for less.
    weights = [1 if sentences.asks(x) or not any(map(sentences.asks, said)) else 0.6 for x in said]
    weighed = list(zip(weights, kinds, strict=False))
    odds = {topic: max((w * one[topic] for w, one in weighed), default=0) for topic in TOPICS}
    likely = [topic for topic in TOPICS if odds[topic] > LIKELY]
    return sorted(likely, key=odds.__getitem__, reverse=True) or [OTHER]


async def is_new(letter: str, known: Sequence[str], unknown: Sequence[str] = ()) -> bool:
    """Whether it is far from all that is `known`, or nearer to something `unknown`.

    Unless it is told so, a small model remembers whatever it is asked to remember.
    """
    if not (said := [one for text in known for one in sentences.split(text)[:SENTENCES]]):
        return True
    if (vectors := await encoder.encode([letter, *said, *unknown])) is None:
        return False
    cosines = vectors[1:] @ vectors[0]
    return bool(cosines.max() < CLOSE or cosines.argmax() >= len(said))
