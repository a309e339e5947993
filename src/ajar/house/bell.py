"""The thread-safe signal with which one event loop tells the other to look in the database."""

import asyncio
from contextlib import suppress


class Bell:
    """Carries no data, so a ring that is lost costs only the listener's next timeout."""

    def __init__(self) -> None:
        self._rung = asyncio.Event()
        self._listener: asyncio.AbstractEventLoop | None = None

    def ring(self) -> None:
        """Callable from any thread."""
        if self._listener is not None:
            with suppress(RuntimeError):  # the listener's loop has closed
                self._listener.call_soon_threadsafe(self._rung.set)

    async def wait(self, at_most: float) -> None:
        """For one listener. It also returns after `at_most` seconds: other processes can't ring."""
        self._listener = asyncio.get_running_loop()
        with suppress(TimeoutError):
            async with asyncio.timeout(at_most):
                await self._rung.wait()
        self._rung.clear()
