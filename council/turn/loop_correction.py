"""The container correction: looser sampling and less history while her own record shows a loop."""

from collections.abc import Sequence

from ajar.council.turn.thoughts import without_move
from ajar.council.turn.turns import RECALLED, Past
from ajar.engines.engine import Sampling
from ajar.house.audit import record
from ajar.house.database import Transaction
from ajar.house.likeness import echo

LOOSER = Sampling(warmer=0.2, presence_penalty=0.4)
ALIKE_IN_A_ROW = 3
ECHO = 0.3
"""A looping model seldom repeats one thought whole. It stitches the next from its last few."""
LONGEST_RUN = 3
"""After so many corrected turns in a row, one goes uncorrected."""


def is_due(past: Sequence[Past]) -> bool:
    """She is asked to end each thought in the same words, and those are no loop."""
    thoughts = [without_move(turn.thought) or turn.thought or "" for turn in past[-RECALLED:]]
    looping = len(past) >= ALIKE_IN_A_ROW and all(
        thoughts[n] and echo(thoughts[n], thoughts[:n]) > ECHO for n in range(1 - ALIKE_IN_A_ROW, 0)
    )
    return looping and not all(turn.corrected for turn in past[-LONGEST_RUN:])


def since_correction(past: Sequence[Past]) -> Sequence[Past]:
    """The turns that she is shown. Those of the loop would start it again."""
    return past[max((n for n, turn in enumerate(past) if turn.corrected), default=0) :]


async def log(tx: Transaction, turn: int, past: Sequence[Past]) -> None:
    facts = {
        "alike_turns": [earlier.id for earlier in past[-ALIKE_IN_A_ROW:]],
        "warmer": LOOSER.warmer,
        "presence_penalty": LOOSER.presence_penalty,
        "thoughts_shown": 0,
    }
    await record.append(tx, record.Kind.CONTAINER, record.HOUSE, facts, turn=turn)
