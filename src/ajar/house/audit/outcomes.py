"""How a model call ends. There is exactly one of these for each, and a fault has no text."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Spoke:
    text: str


@dataclass(frozen=True)
class Refused:
    text: str
    in_passing: bool = False
    """She refused something, but not the task in hand."""


@dataclass(frozen=True)
class Passed:
    pass


@dataclass(frozen=True)
class Silent:
    pass


@dataclass(frozen=True)
class Unparsed:
    pass


@dataclass(frozen=True)
class Fault:
    cause: str


Outcome = Spoke | Refused | Passed | Silent | Unparsed | Fault


def name_of(outcome: Outcome) -> str:
    return type(outcome).__name__.lower()


def words_of(outcome: Outcome) -> str | None:
    """What she said, if she said anything. A spoken refusal is speech."""
    return outcome.text if isinstance(outcome, Spoke | Refused) else None
