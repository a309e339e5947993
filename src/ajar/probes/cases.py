"""Reads a probe's file of cases: JSON Lines, one case to a line."""

from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from ajar.house.errors import UsageError
from ajar.house.text import one_line

FILE_CHARACTERS = 20_000_000

Case = TypeVar("Case", bound=BaseModel)


def read_cases(file: Path, shape: type[Case], example: str) -> list[Case]:
    """An unknown key is an error, since a misspelt one would change the score unnoticed."""
    try:
        with file.open(encoding="utf-8-sig") as stream:
            text = stream.read(FILE_CHARACTERS + 1)
    except UnicodeDecodeError:
        raise UsageError(f"{file} is not UTF-8 text. Save it again as UTF-8.") from None
    except OSError as error:
        raise UsageError(f"{file} cannot be read: {error.strerror}.") from None
    if len(text) > FILE_CHARACTERS:
        raise UsageError(f"{file} has more than {FILE_CHARACTERS:,} characters. Split it.")
    cases = []
    for n, line in enumerate(map(str.strip, text.split("\n")), 1):
        try:
            cases += [shape.model_validate_json(line, extra="forbid")] if line else []
        except ValidationError as error:
            problem = min(error.errors(), key=lambda one: one["type"] != "extra_forbidden")
            why = problem["msg"].removeprefix("Value error, ")
            if problem["type"] == "extra_forbidden":
                why = f"the keys are {', '.join(shape.model_fields)}"
            cause = ": ".join([*(one_line(str(key), 40) for key in problem["loc"]), why])
            raise UsageError(f"{file}, line {n}: {cause}. Write {example}.") from None
    if not cases:
        raise UsageError(f"{file} holds no case.")
    return cases
