"""One server's connection: made when it is needed, and made again after a growing pause."""

import asyncio
import importlib
import math
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from ajar.house.clock import Clock
from ajar.house.home import Home
from ajar.house.settings.mcp import McpSettings
from ajar.house.text import one_line
from ajar.house.threads import detached
from ajar.mcp import launch
from ajar.mcp.launch import Down
from ajar.residents.tools.tool import ToolFailed

if TYPE_CHECKING:
    from ajar.mcp.client.session import Session

T = TypeVar("T")

FIRST_PAUSE_SECONDS = 2
LONGEST_PAUSE_SECONDS = 900
LEAVING_SECONDS = 4
STEADY_SECONDS = 120
"""A server that answers after so long is well again. One that dies just after each start is not."""


class Connection:
    def __init__(self, home: Home, section: McpSettings, clock: Clock) -> None:
        self._home, self._section, self._clock = home, section, clock
        self._link: _Link | None = None
        self._holders: set[asyncio.Task[None]] = set()
        self.down: Down | None = None
        """Why it last failed, until it answers again."""
        self.failures = 0
        self.retry_at = -math.inf

    async def ask(self, request: Callable[["Session"], Awaitable[T]]) -> T:
        """Raises `Down`, or `ToolFailed` for the server's own error. Nothing is sent twice."""
        sdk = await detached(partial(importlib.import_module, "ajar.mcp.client.session"), "mcp")
        if self._link is None:
            if self.down and self._clock.elapsed() < self.retry_at:
                raise self.down.with_traceback(None)
            self._link = self._start(sdk)
        link, seconds = self._link, self._section.timeout_seconds

        async def asked() -> T:
            return await request(await asyncio.shield(link.session))

        answer = asyncio.create_task(asked())
        try:
            either: list[asyncio.Future[Any]] = [answer, link.failed]
            await asyncio.wait(either, timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
        finally:
            late = answer.cancel()
        if late:
            self._fail(link, Down(f"It gave no answer in {seconds:g} s."))
        elif (error := answer.exception()) and not isinstance(error, ToolFailed):
            self._fail(link, sdk.explained(error))
        else:
            self._answered(link)
            return answer.result()
        raise link.failed.result()

    async def close(self) -> None:
        """Waits until its process has ended."""
        if self._link:
            self._fail(self._link, Down("The house is stopping."))
        if self._holders:
            await asyncio.wait(self._holders)

    def _start(self, sdk: Any) -> "_Link":
        link = _Link(self._clock.elapsed(), launch.secrets(self._home, self._section))
        earlier = set(self._holders)

        # The SDK's client must be entered and left in one task.
        async def hold() -> None:
            if earlier:  # which may hold a lock or a port
                await asyncio.wait(earlier)
            try:
                fail = partial(self._fail, link)
                async with sdk.connected(self._home, self._section, fail) as session:
                    link.session.set_result(session)
                    await asyncio.Event().wait()
            except Exception as error:
                self._fail(link, sdk.explained(error))

        link.holder = holder = asyncio.create_task(hold())
        self._holders.add(holder)
        holder.add_done_callback(self._holders.discard)
        return link

    def _answered(self, link: "_Link") -> None:
        if link is self._link:
            self.down = None
            if self._clock.elapsed() - link.since >= STEADY_SECONDS:
                self.failures = 0

    def _fail(self, link: "_Link", down: Down) -> None:
        if link.failed.done():
            return
        link.failed.set_result(down)
        link.holder.cancel()
        # The SDK takes leave of a server at an address, and would wait for ever on one that hangs.
        asyncio.get_running_loop().call_later(LEAVING_SECONDS, link.holder.cancel)
        pause = min(FIRST_PAUSE_SECONDS << min(self.failures, 10), LONGEST_PAUSE_SECONDS)
        self._link, self.down, self.retry_at = None, down, self._clock.elapsed() + pause
        self.failures += 1
        down.detail = one_line(launch.without(link.secrets, down.detail), 300)


class _Link:
    """One process, or one session at an address."""

    holder: asyncio.Task[None]

    def __init__(self, since: float, secrets: dict[str, str]) -> None:
        self.since, self.secrets = since, secrets
        self.session: asyncio.Future[Session] = asyncio.Future()
        self.failed: asyncio.Future[Down] = asyncio.Future()
