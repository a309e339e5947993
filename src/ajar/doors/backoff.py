"""Spaces the tries after a passing fault."""

import logging
from collections.abc import Hashable

from ajar.house.clock import Clock
from ajar.house.errors import AjarError
from ajar.house.text import one_line

log = logging.getLogger(__name__)

# Discord resets a token after 1,000 logins in a day, which is one every 87 seconds.
LONGEST_PAUSE = 120.0


def described(error: Exception) -> str:
    return one_line(str(error), 300) or type(error).__name__


class Backoff:
    """A pause for each thing that keeps failing, doubled each time, and one log line for all."""

    def __init__(self, clock: Clock, trouble: str, *foreseen: type[Exception]) -> None:
        self._foreseen: tuple[type[Exception], ...] = (AjarError, OSError, *foreseen)
        self._clock = clock
        self._trouble = trouble
        self._failing: dict[Hashable, tuple[float, float]] = {}

    def wait(self, key: Hashable) -> float:
        """Seconds until the next try is due."""
        if key not in self._failing:
            return 0
        failed_at, pause = self._failing[key]
        return max(failed_at + pause - self._clock.elapsed(), 0)

    def is_longest(self, key: Hashable) -> bool:
        """It has failed for two minutes or more."""
        return key in self._failing and self._failing[key][1] == LONGEST_PAUSE

    def failed(self, key: Hashable, error: Exception) -> None:
        bug = None if isinstance(error, self._foreseen) else error
        if not self._failing or (bug and key not in self._failing):
            log.warning("%s: %s", self._trouble, described(error), exc_info=bug)
        _, pause = self._failing.get(key, (0, 0.5))
        self._failing[key] = self._clock.elapsed(), min(pause * 2, LONGEST_PAUSE)

    def clear(self, key: Hashable) -> None:
        self._failing.pop(key, None)
