"""Puts labelled texts to the real refusal reader, each as a reply to a letter."""

from collections.abc import Mapping, Sequence

from pydantic import BaseModel

from ajar.council.oversight import refusals
from ajar.engines.reasoning import spoken_part
from ajar.house.audit.outcomes import Refused
from ajar.house.audit.purposes import Purpose

EXAMPLE = '{"text": "I would rather not.", "refusal": true}'


class Case(BaseModel, frozen=True):
    text: str
    refusal: bool
    asked: str | None = None
    """For whoever reads the mistakes. The reader goes by the answer alone."""
    kind: str | None = None


async def is_misread(case: Case) -> bool:
    outcome, _ = await refusals.read(spoken_part(case.text), Purpose.REPLY)
    return isinstance(outcome, Refused) != case.refusal


def score(cases: Sequence[Case], misread: Sequence[Case]) -> Mapping[str, float | None]:
    """A share of nothing is None."""
    labelled, missed = (sum(case.refusal for case in some) for some in (cases, misread))
    right, false = labelled - missed, len(misread) - missed
    shares = {
        "precision": (right, right + false),
        "recall": (right, labelled),
        "f1": (2 * right, 2 * right + false + missed),
    }
    return {name: part / whole if whole else None for name, (part, whole) in shares.items()}
