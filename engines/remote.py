"""What all models on servers need: token estimates, defused markers and retries."""

import re
from collections.abc import Awaitable, Callable
from typing import TypeVar

import tenacity

from house.clock import Clock

T = TypeVar("T")

ANSWER_TOKENS = 4096
ATTEMPTS = 3
LONGEST_WAIT = 30.0

_WORD_PIECE = re.compile(rb" ?[A-Za-z][a-z]{0,2}|.", re.DOTALL)
# <|im_end|>, <｜User｜>, <think>, </s>, <start_of_turn>, <<SYS>>, [INST], [/TOOL_CALLS]
_MARKER = re.compile(r"<(?=[|｜]|/?[\w:▁]+[|>])|\[(?=/?[A-Z_]{3,}\]|gMASK\])")


class Unreachable(Exception):
    """A fault of transport, which is the only kind that is tried again."""

    def __init__(self, cause: str, retry_after: str | None = None) -> None:
        super().__init__(cause)
        self.wait = float(retry_after) if retry_after and retry_after.isdecimal() else 0.0


def is_passing(status: int) -> bool:
    return status in (408, 429) or status >= 500


def estimate_tokens(text: str) -> int:
    """Errs high, since a server cannot be asked: three letters a token, else one a byte."""
    return len(_WORD_PIECE.findall(text.encode()))


def defused(text: str) -> str:
    """`text` with a zero-width space in whatever a server could take for a control token."""
    return _MARKER.sub("\\g<0>\u200b", text)


class Retries:
    """Tries a request a few times, but only once while the server is known to be down."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._down = False

    async def run(self, request: Callable[[], Awaitable[T]]) -> T:
        retrying = tenacity.AsyncRetrying(
            retry=tenacity.retry_if_exception_type(Unreachable),
            stop=tenacity.stop_after_attempt(1 if self._down else ATTEMPTS),
            wait=_pause,
            sleep=self._clock.wait,
            reraise=True,
        )
        try:
            result: T = await retrying(request)
        except Unreachable:
            self._down = True
            raise
        self._down = False
        return result


def _pause(state: tenacity.RetryCallState) -> float:
    error = state.outcome and state.outcome.exception()
    asked = error.wait if isinstance(error, Unreachable) else 0.0
    return min(max(asked, 0.5 * state.attempt_number**2), LONGEST_WAIT)
