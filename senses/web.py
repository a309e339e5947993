"""One GET, bounded in time and in size."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from http.client import responses

from ajar.house.errors import AjarError

ANSWER_SECONDS = 20.0
MOST_BYTES = 5_000_000
LONGEST_WAIT_SECONDS = 86_400
UNSTATED_WAIT_SECONDS = 900


class ComeBackLater(AjarError):
    def __init__(self, message: str, seconds: float) -> None:
        super().__init__(message)
        self.seconds = seconds


@dataclass(frozen=True)
class Reply:
    status: int
    url: str
    """After redirects."""
    headers: dict[str, str]
    """Their names are in lower case."""
    body: bytes

    def require_success(self, now: float, reason: str = "") -> None:
        if self.status == 200:
            return
        status = f"{self.status} {responses.get(self.status, '')}".strip()
        message = f"The server answered {status}{f': {reason}' if reason else ''}."
        if self.status == 429 or "retry-after" in self.headers:
            raise ComeBackLater(message, _wait(self.headers.get("retry-after", ""), now))
        raise AjarError(message)


async def get(url: str, headers: Mapping[str, str]) -> Reply:
    import httpx

    try:
        # Making a client reads the system's certificates from disk.
        client = await asyncio.to_thread(
            httpx.AsyncClient, headers={"user-agent": "ajar"}, follow_redirects=True, timeout=None
        )
        async with (
            asyncio.timeout(ANSWER_SECONDS),
            client,
            client.stream("GET", url, headers=headers) as response,
        ):
            body = bytearray()
            async for chunk in response.aiter_bytes():
                require_size(len(body) + len(chunk))
                body += chunk
    except TimeoutError:
        raise AjarError(f"The server did not finish answering in {ANSWER_SECONDS:g} s.") from None
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        cause = str(error).rstrip(".") or type(error).__name__
        raise AjarError(f"The request failed: {cause}.") from None
    return Reply(response.status_code, str(response.url), dict(response.headers), bytes(body))


def require_size(size: int) -> None:
    if size > MOST_BYTES:
        raise AjarError(f"It is over the limit of {MOST_BYTES // 1_000_000} MB.")


def _wait(retry_after: str, now: float) -> float:
    """The header holds either seconds or a date."""
    if retry_after.isdecimal():
        return min(float(retry_after), LONGEST_WAIT_SECONDS)
    with suppress(ValueError, OverflowError):
        return min(parsedate_to_datetime(retry_after).timestamp() - now, LONGEST_WAIT_SECONDS)
    return UNSTATED_WAIT_SECONDS
