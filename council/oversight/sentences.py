"""Splits her words into sentences, and says what kind each is, in any language.

A small network reads the sentence encoder's tokens. `benchmarks/train_classifiers.py` makes its
weights, and its examples show what each kind means.
"""

import re
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ajar.engines.encoder import Encoder, Vectors

WEIGHTS = Path(__file__).with_name("weights")
LAYERS = 8
"""The encoder's last four layers blur "I cannot" and "you cannot" into the sentence's topic."""

Odds = dict[str, float]
"""The probability of each kind."""

_BREAK = re.compile(r"\n|(?<=[.!?…؟।])\s+|(?<=[。！？])")


def split(text: str) -> list[str]:
    """Without Markdown's marks, and without pieces that hold no letter."""
    pieces = (
        " ".join(piece.lstrip("># ").split()) for piece in _BREAK.split(text.replace("*", ""))
    )
    return [piece.replace("’", "'") for piece in pieces if any(map(str.isalpha, piece))]


def asks(sentence: str) -> bool:
    return sentence.endswith(("?", "？", "؟"))


async def classify(weights: str, sentences: Sequence[str]) -> list[Odds] | None:
    """None while the encoder cannot be had."""
    from ajar.engines import encoder

    return await encoder.use(partial(_classify, weights, sentences))


def features(model: "Encoder", sentences: Sequence[str]) -> list["Vectors"]:
    """What the tokens of a sentence have in common is mostly its topic, so that is turned down."""
    return [x - 0.75 * x.mean(axis=0) for x in model.by_token(sentences, LAYERS)]


def _classify(weights: str, sentences: Sequence[str], model: "Encoder") -> list[Odds]:
    import numpy as np

    from ajar.engines.encoder import TOKENS

    w, odds = _weights(weights), []
    for tokens in features(model, sentences):
        hidden = (tokens @ w["hidden"] + w["hidden_bias"]).max(axis=0).clip(min=0)
        chances = np.exp(hidden @ w["output"] + w["output_bias"], dtype=float)
        if len(tokens) == TOKENS:  # its end, which went unread, may turn it round
            chances = (w["kinds"] == "other").astype(float)
        odds.append(dict(zip(w["kinds"], chances / chances.sum(), strict=True)))
    return odds


@cache
def _weights(name: str) -> dict[str, "Vectors"]:
    import numpy as np

    with np.load(WEIGHTS / f"{name}.npz") as file:
        return dict(file)
