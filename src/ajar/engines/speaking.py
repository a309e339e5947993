"""The words of the calls that are still being answered. They cost nothing until someone looks."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from ajar.engines.reasoning import spoken_part

_CALL: ContextVar[tuple[Path, int] | None] = ContextVar("call", default=None)
_SO_FAR: dict[tuple[Path, int], Callable[[], str]] = {}


@contextmanager
def during(database: Path, call: int) -> Iterator[None]:
    """What an engine generates inside belongs to this call."""
    token = _CALL.set((database, call))
    try:
        yield
    finally:
        _CALL.reset(token)
        _SO_FAR.pop((database, call), None)


def follow(output: Callable[[], str]) -> None:
    """For an engine: `output` gives what it has generated so far."""
    if call := _CALL.get():
        _SO_FAR[call] = output


def so_far(database: Path) -> dict[int, str]:
    """By call. Ask on the loop that makes the calls, where no engine can close meanwhile."""
    return {
        call: spoken_part(output().rstrip("\ufffd"))  # a token can end inside a character
        for (file, call), output in _SO_FAR.copy().items()
        if file == database
    }
