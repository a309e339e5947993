"""Puts labelled wishes to the real dial, and counts how often it follows them."""

from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

from ajar.council import seed
from ajar.council.nova import Nova
from ajar.council.turn.dial import GRAVE, turn_dial
from ajar.council.turn.guide import read_guide
from ajar.council.turn.moves import Move
from ajar.council.turn.steering import steering_prompt
from ajar.house.audit.calls import Occasion
from ajar.house.audit.outcomes import Fault, Outcome, Passed, Spoke
from ajar.house.errors import AjarError, UsageError

FILE_BYTES = 2_000_000
CASES_PER_ORDER = 15
"""The guide is reshuffled as often as in a house: once in a cycle's worth of turns."""


class Case(BaseModel, frozen=True):
    wish: str = Field(pattern=r"\S", max_length=4000)
    channel: str | None
    verb: str | None = None
    kind: str | None = None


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


def read_cases(file: Path, channels: Sequence[str]) -> list[Case]:
    try:
        with file.open(encoding="utf-8-sig") as stream:
            text = stream.read(FILE_BYTES + 1)
    except UnicodeDecodeError:
        raise UsageError(f"{file} is not UTF-8 text. Save it again as UTF-8.") from None
    except OSError as error:
        raise UsageError(f"{file} cannot be read: {error.strerror}.") from None
    if len(text) > FILE_BYTES:
        raise UsageError(f"{file} has more than {FILE_BYTES:,} characters. Split it.")
    lines = enumerate(text.split("\n"), 1)
    cases = [
        _case(f"{file}, line {n}", line.strip(), channels) for n, line in lines if line.strip()
    ]
    if not cases:
        raise UsageError(f"{file} holds no case.")
    return cases


def _case(where: str, line: str, channels: Sequence[str]) -> Case:
    try:
        case = Case.model_validate_json(line)
    except ValidationError as error:
        problem = error.errors()[0]
        cause = ": ".join([*map(str, problem["loc"]), problem["msg"]])
        raise UsageError(f'{where}: {cause}. Write {{"wish": "…", "channel": "sky"}}.') from None
    if case.channel is not None and case.channel not in channels:
        raise UsageError(f"{where}: the channel must be null or one of {', '.join(channels)}.")
    return case


async def probe(nova: Nova, cases: Sequence[Case]) -> AsyncIterator[Result]:
    async with nova.db.read() as tx:
        her_seed = (await seed.current(tx, nova.settings)).block
    for n, case in enumerate(cases):
        guide = await read_guide(nova, n // CASES_PER_ORDER)
        prompt = steering_prompt(nova, guide, her_seed, [])
        outcome = await turn_dial(nova, Occasion("turn", n + 1), prompt, Spoke(case.wish), guide)
        if isinstance(outcome, Fault):
            raise AjarError(f"Case {n + 1} could not be put to the model: {outcome.cause}")
        yield Result(case, outcome)
