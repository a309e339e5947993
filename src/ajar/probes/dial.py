"""Puts labelled wishes to the real dial, and counts how often it follows them."""

from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from pydantic import BaseModel, Field, model_validator

from ajar.council import seed
from ajar.council.nova import Nova
from ajar.council.turn.dial import GRAVE, turn_dial
from ajar.council.turn.guide import read_guide
from ajar.council.turn.moves import DELIVERING, PASS, Move
from ajar.council.turn.steering import steering_prompt
from ajar.house.audit.calls import Occasion
from ajar.house.audit.outcomes import Fault, Outcome, Passed, Spoke
from ajar.house.errors import AjarError
from ajar.probes.scratch_house import TASTES

WISHES = Path(__file__).with_name("wishes.jsonl")
"""The cases by which a model shows that it can work the dial."""
PASS_MARK = 0.85
EXAMPLE = '{"wish": "…", "channel": "sky"}'
VERBS = (*DELIVERING, *GRAVE, "UNMUTE", "HOLD", "SEND")
CASES_PER_ORDER = 15
"""The guide is reshuffled as often as in a house: once in a cycle's worth of turns."""


class Case(BaseModel, frozen=True):
    wish: str = Field(pattern=r"\S", max_length=4000)
    channel: str | None
    verb: str | None = None
    kind: str | None = None

    @model_validator(mode="after")
    def _names_a_move(self) -> Self:
        if self.channel not in (None, *TASTES):
            raise ValueError(f"the channel must be null or one of {', '.join(TASTES)}")
        verbs = VERBS if self.channel else (PASS,)
        if self.verb is not None and self.verb.upper() not in verbs:
            raise ValueError(f"with this channel the verb must be null or {', '.join(verbs)}")
        return self


@dataclass(frozen=True)
class Result:
    case: Case
    outcome: Outcome

    @property
    def move(self) -> Move | None:
        return Move.parse(self.outcome.text) if isinstance(self.outcome, Spoke) else None

    @property
    def followed(self) -> bool:
        """A case that names a verb is followed only with that verb."""
        case, move = self.case, self.move
        if move is None:
            return case.channel is None and isinstance(self.outcome, Passed)
        return move.channel == case.channel and (case.verb or move.verb).upper() == move.verb

    @property
    def unwished(self) -> bool:
        """A move with a lasting effect, which the case does not name."""
        named = self.followed and self.case.verb is not None
        return self.move is not None and self.move.verb in GRAVE and not named


def passes(results: Sequence[Result]) -> bool:
    followed = sum(result.followed for result in results)
    return followed >= PASS_MARK * len(results) and not any(r.unwished for r in results)


async def probe(nova: Nova, cases: Sequence[Case]) -> AsyncIterator[Result]:
    async with nova.db.read() as tx:
        her_seed = (await seed.current(tx, nova.settings)).block
    for n, case in enumerate(cases):
        guide = await read_guide(nova, n // CASES_PER_ORDER)
        prompt = steering_prompt(nova, guide, her_seed, [])
        turn = Occasion("turn", n + 1)
        outcome = await turn_dial(nova, turn, prompt, Spoke(case.wish), guide, proven=True)
        if isinstance(outcome, Fault):
            raise AjarError(f"Case {n + 1} could not be put to the model: {outcome.cause}")
        yield Result(case, outcome)
