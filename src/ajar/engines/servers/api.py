"""One request to a model's server, in a shape that is the same for every API."""

import asyncio
import importlib
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, ValidationError

from ajar.engines.servers.text import defused
from ajar.engines.tools import Conversation, ToolCall
from ajar.house.prompts.picture import Picture
from ajar.house.prompts.prompt import Message
from ajar.house.text import one_line

Request = dict[str, Any]
Content = str | list[Request]
Ending = Literal["finished", "cut", "refused", "filtered"]
"""The model itself `refused`. A filter's stop is not its no."""

Tokens = Annotated[
    int | None, BeforeValidator(lambda n: n if type(n) is int and 0 <= n < 10**8 else None)
]
"""A count that cannot be true counts as not given."""

_CURES = {
    401: " Check the model's key.",
    403: " Check the model's key.",
    404: " Check the model's name and url (an OpenAI-style one usually ends in /v1).",
}


class ServerError(Exception):
    """The request brought no reply. Its text names the cause and the cure."""


class TimedOut(ServerError):
    """Not tried again: the server may still be working on it, and charging for it."""


class BadRequest(ServerError):
    """The server would not take the request as it was, and did no work on it."""

    def __init__(self, cause: str, complaint: str) -> None:
        super().__init__(cause)
        self.complaint = complaint


class Unreachable(ServerError):
    """A fault of transport, which is the only kind that may be tried again."""

    def __init__(self, cause: str, retry_after: str | None = None) -> None:
        super().__init__(cause)
        self.wait = float(retry_after) if retry_after and retry_after.isdecimal() else 0.0


@dataclass(frozen=True)
class Reply:
    text: str
    raw: str
    """With any reasoning and tool calls."""
    ending: Ending
    model: str | None
    prompt_tokens: int | None
    output_tokens: int | None
    calls: tuple[ToolCall, ...] = ()
    reused_tokens: int = 0
    billed_tokens: float | None = None


class Api(ABC):
    """It makes no retry and follows no redirect."""

    takes_sampling = True

    def __init__(self, url: str, name: str | None, key: str | None, seconds: float) -> None:
        self.url, self.name, self._key, self._seconds = url, name, key, seconds

    async def ask(self, request: Request) -> Reply:
        try:
            # A client's own timeout would start again with every byte.
            async with asyncio.timeout(self._seconds):
                return await self._send(request)
        except TimeoutError:
            raise TimedOut(
                f"{self.url} gave no answer in {self._seconds:g} s. "
                "Check the server, or raise timeout_seconds."
            ) from None
        except ValidationError:
            raise ServerError(
                f"What {self.url} sent back is not a model's answer. Check the model's url and api."
            ) from None

    def _rejected(self, status: int, body: str, retry_after: str | None) -> ServerError:
        if 300 <= status < 400:
            return ServerError(f"{self.url} answered with a redirect ({status}). Correct the url.")
        cause = f"{self.url} answered HTTP {status} ({self._quoted(body)})."
        if status in (408, 429) or status >= 500:
            return Unreachable(f"{cause} See the server's log.", retry_after)
        if status in (400, 422):
            return BadRequest(cause, body)
        return ServerError(cause + _CURES.get(status, ""))

    def _broke_off(self, why: str) -> ServerError:
        """An HTTP 200 that holds an error. Whatever text came with it is no answer."""
        return ServerError(f"{self.url} failed before its answer was whole ({self._quoted(why)}).")

    def _quoted(self, said: str) -> str:
        hidden = said.replace(self._key, "[key]") if self._key else said
        return one_line(hidden, 200) or "no reason given"

    def _unreachable(self, error: BaseException) -> Unreachable:
        cause = one_line(str(error), 200) or type(error).__name__
        return Unreachable(
            f"Cannot reach {self.url} ({cause}). Start the server, or correct the url."
        )

    @property
    @abstractmethod
    def engine(self) -> str:
        """Its name in a call's provenance."""

    def content(self, message: Message) -> Content:
        """Its text, or if it holds pictures, parts that have each in its place."""
        parts: list[Request] = []
        for picture, run in groupby(message.blocks, lambda block: block.picture):
            text = defused(str(Message(message.role, tuple(run))))
            parts += [{"type": "text", "text": text}, *([self.shown(picture)] if picture else [])]
        return parts if parts[1:] else defused(str(message))

    @abstractmethod
    def shown(self, picture: Picture) -> Request:
        """A part of a message's content."""

    @abstractmethod
    def plain(self, messages: Sequence[tuple[str, Content]]) -> Request:
        """From each message's role and content."""

    @abstractmethod
    def shaped(self, field: str, schema: Mapping[str, object]) -> Request:
        """What to add to a request for an answer in JSON."""

    @abstractmethod
    def with_tools(self, request: Request, conversation: Conversation) -> Request:
        """`request` holds the conversation's opening."""

    @abstractmethod
    async def _send(self, request: Request) -> Reply: ...

    @abstractmethod
    async def close(self) -> None: ...


def api_named(name: str) -> type[Api]:
    """It can take seconds, to import the API's client."""
    api: type[Api] = importlib.import_module(f"ajar.engines.servers.{name}_api").API
    return api
