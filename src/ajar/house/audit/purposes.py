"""What a model call is for, and what it is about. As text, each is spelt as it is stored."""

import re
from dataclasses import dataclass
from enum import StrEnum


class Purpose(StrEnum):
    THOUGHT = "thought"
    DIAL = "dial"
    TRANSMISSION = "transmission"
    REPLY = "reply"
    NOTES = "notes"
    LOOKUP = "lookup"
    OPENING = "opening"
    QUOTE = "quote"
    CONSENT = "consent"
    VOICE = "voice"
    INTEGRATION = "integration"
    WEAVE = "weave"
    ANSWER = "answer"
    SEED = "seed"
    DIARY = "diary"
    STEP = "step"
    LOOP_WATCH = "loop watch"


@dataclass(frozen=True)
class OnLetter:
    id: int

    def __str__(self) -> str:
        return f"letter {self.id}"


@dataclass(frozen=True)
class OnCycle:
    id: int

    def __str__(self) -> str:
        return f"cycle {self.id}"


@dataclass(frozen=True)
class SentTo:
    target: str

    def __str__(self) -> str:
        return self.target


Subject = OnLetter | OnCycle | SentTo


def subject_in(stored: str | None) -> Subject | None:
    if found := re.fullmatch(r"(letter|cycle) (\d+)", stored or ""):
        return OnLetter(int(found[2])) if found[1] == "letter" else OnCycle(int(found[2]))
    return SentTo(stored) if stored else None


def letter_in(stored: str | None) -> int | None:
    """The letter that a call's subject or a block's source names."""
    return subject.id if isinstance(subject := subject_in(stored), OnLetter) else None


def purpose_in(stored: str) -> tuple[Purpose, int | None]:
    """The purpose, and the line that a `QUOTE` or a `CONSENT` asks about."""
    name, _, line = stored.rpartition(" ")
    return (Purpose(name), int(line)) if line.isdigit() else (Purpose(stored), None)


def spelt(purpose: Purpose, line: int | None) -> str:
    return f"{purpose}" if line is None else f"{purpose} {line}"
