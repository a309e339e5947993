"""How much a server may send."""

import time
from collections.abc import Callable

from ajar.mcp.launch import Down

MESSAGE_BYTES = 4_000_000
BYTES_A_MINUTE = 32_000_000
LEAST_BYTES = 16_000
"""What a message counts for, however short: each takes time to parse."""

Fail = Callable[[Down], None]
"""Ends the connection, and every request on it, with this cause."""


class Allowance:
    def __init__(self) -> None:
        self._since, self._spent = time.monotonic(), 0

    def spend(self, size: int, messages: int = 0) -> None:
        if time.monotonic() - self._since > 60:
            self._since, self._spent = time.monotonic(), 0
        self._spent += size + messages * LEAST_BYTES
        if self._spent > BYTES_A_MINUTE:
            raise Down("It flooded the house with output.")


def too_long() -> Down:
    return Down(f"It sent a message of more than {MESSAGE_BYTES // 1_000_000} MB.")
