"""Gets each answer from its flag, else by asking. No answer keeps what is set."""

import re
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

import typer

from ajar.commands.common import print_text
from ajar.house.errors import AjarError, UsageError
from ajar.house.text import one_line

T = TypeVar("T")

NONE = "none"
IS_SET = "the one that is set"
LONGEST_LIST = 60


@dataclass
class Dialogue:
    asks: bool
    problems: list[str] = field(default_factory=list)
    """What is left to do. The later steps go on without it."""

    @property
    def live(self) -> bool:
        """Whether a person is there, who can correct an answer."""
        return self.asks and sys.stdin.isatty()

    def say(self, text: str) -> None:
        """Explains the next question, if it will be asked."""
        if self.asks:
            print_text(text)

    def ask(
        self,
        question: str,
        flag: str | None,
        take: Callable[[str], T],
        now: str = NONE,
        *,
        secret: bool = False,
    ) -> T:
        """Gives the answer to `take`, which gets an empty one to keep what is set `now`."""
        asks = self.asks and flag is None
        while True:
            typed = self._typed(f"{question} [{one_line(now, 200)}]", secret) if asks else flag
            answer = (typed or "").strip()
            try:
                if secret and not (answer.isascii() and answer.isprintable()):
                    raise UsageError("That holds characters that no key has. Paste it again.")
                return take(answer)
            except AjarError as error:
                if not (asks and self.live):
                    raise
                print_text(str(error))

    def _typed(self, prompt: str, secret: bool) -> str:
        """Without a terminal it reads a line, and the end of the input is no answer."""
        if self.live:
            return str(typer.prompt(prompt, "", hide_input=secret, show_default=False))
        print_text(prompt)
        return sys.stdin.readline()

    def show(self, names: Sequence[str]) -> None:
        for number, name in enumerate(names[:LONGEST_LIST], 1):
            self.say(f"{number:>4}  {one_line(name, 100)}")
        if len(names) > LONGEST_LIST:
            self.say(f"      and {len(names) - LONGEST_LIST} more, which you can type by name")


def picked(answer: str, choices: Mapping[T, str], kind: str) -> T:
    """The choice that `answer` gives by its place in the list, its name or its key."""
    if re.fullmatch(r"[1-9][0-9]{0,2}", answer) and int(answer) <= len(choices):
        return list(choices)[int(answer) - 1]
    found = [key for key, name in choices.items() if answer in (str(key), name)] or [
        key for key, name in choices.items() if _plain(name) == _plain(answer)
    ]
    if len(found) == 1:
        return found[0]
    if found:
        places = " or ".join(str(list(choices).index(key) + 1) for key in found)
        raise UsageError(f"More than one {kind} is called {answer}. Give its number, {places}.")
    known = one_line(", ".join(choices.values()), 400) or NONE
    raise UsageError(f"There is no {kind} {one_line(answer, 100)}. The choices are: {known}.")


def _plain(name: str) -> str:
    return name.lstrip("#@").casefold()
