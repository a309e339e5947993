"""What all models on servers need: token estimates, defused markers and retries."""

import json
import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from typing import TypeVar

import tenacity

from ajar.engines.engine import Answer
from ajar.house.audit.outcomes import Fault
from ajar.house.clock import Clock
from ajar.house.prompts.markers import MARKER_START
from ajar.house.text import one_line

T = TypeVar("T")

ANSWER_TOKENS = 4096
ATTEMPTS = 3
LONGEST_WAIT = 30.0

_CURES = {
    401: " Check the model's key.",
    403: " Check the model's key.",
    404: " Check the model's name and url (an OpenAI-style one usually ends in /v1).",
}
_WORD_PIECE = re.compile(rb" ?[A-Za-z][a-z]{0,2}|.", re.DOTALL)


class Unreachable(Exception):
    """A fault of transport, which is the only kind that is tried again."""

    def __init__(self, cause: str, retry_after: str | None = None) -> None:
        super().__init__(cause)
        self.wait = float(retry_after) if retry_after and retry_after.isdecimal() else 0.0


def rejected(url: str, status: int, body: str, key: str | None, retry_after: str | None) -> Fault:
    """The fault for an HTTP error. One that may pass is raised instead, as `Unreachable`."""
    said = one_line(body.replace(key, "[key]") if key else body, 200)
    cause = f"{url} answered HTTP {status} ({said or 'no reason given'})."
    if status in (408, 429) or status >= 500:
        raise Unreachable(f"{cause} See the server's log.", retry_after)
    return Fault(cause + _CURES.get(status, ""))


def unreachable(url: str, error: BaseException) -> Unreachable:
    return Unreachable(
        f"cannot reach {url} ({str(error) or type(error).__name__}). "
        "Start the server, or correct the url."
    )


def timed_out(url: str, seconds: float) -> Fault:
    """Not tried again: the server may still be working on it, and charging for it."""
    return Fault(
        f"{url} gave no answer in {seconds:g} s. Check the server, or raise timeout_seconds."
    )


def estimate_tokens(text: str) -> int:
    """Errs high, since a server cannot be asked: three letters a token, else one a byte."""
    return len(_WORD_PIECE.findall(text.encode()))


def defused(text: str) -> str:
    """`text` with a zero-width space in whatever a server could take for a control token."""
    return MARKER_START.sub("\\g<0>\u200b", text)


def one_of(options: Sequence[str], field: str) -> dict[str, object]:
    """The JSON schema of an answer whose one property is one of `options`."""
    return {
        "type": "object",
        "properties": {field: {"type": "string", "enum": list(options)}},
        "required": [field],
        "additionalProperties": False,
    }


def chosen(answer: Answer | Fault, options: Sequence[str], field: str) -> Answer | Fault:
    """`answer` with its choice, if it kept to `one_of`."""
    if isinstance(answer, Fault):
        return answer
    try:
        choice = json.loads(answer.raw)[field]
    except (ValueError, TypeError, KeyError, RecursionError):
        return answer
    return replace(answer, choice=choice if choice in options else None)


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
