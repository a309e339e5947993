"""The container correction: looser sampling and less history while her own record shows a loop."""

from collections.abc import Sequence
from itertools import pairwise

from council.turns import Past
from engines.engine import Sampling
from house import record
from house.database import Transaction
from house.likeness import alike

LOOSER = Sampling(warmer=0.2, presence_penalty=0.4)
ALIKE_IN_A_ROW = 3
LONGEST_RUN = 3
"""After so many corrected turns in a row, one goes uncorrected."""


def is_due(past: Sequence[Past]) -> bool:
    thoughts = [turn.thought for turn in past[-ALIKE_IN_A_ROW:] if turn.thought]
    looping = len(thoughts) == ALIKE_IN_A_ROW and all(alike(*pair) for pair in pairwise(thoughts))
    return looping and not all(turn.corrected for turn in past[-LONGEST_RUN:])


async def log(tx: Transaction, turn: int, past: Sequence[Past]) -> None:
    facts = {
        "alike_turns": [earlier.id for earlier in past[-ALIKE_IN_A_ROW:]],
        "warmer": LOOSER.warmer,
        "presence_penalty": LOOSER.presence_penalty,
        "thoughts_shown": 0,
    }
    await record.append(tx, record.Kind.CONTAINER, record.HOUSE, facts, turn=turn)
