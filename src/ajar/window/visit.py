"""What a screen is given: the house, one transaction, and what the address or a form asks for."""

import re
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass

from ajar.house.database import Transaction
from ajar.house.errors import UsageError
from ajar.house.home import Home
from ajar.house.settings import Settings

Values = dict[str, object]
"""For a template."""


@dataclass(frozen=True)
class Visit:
    home: Home
    settings: Settings
    tx: Transaction
    fields: Mapping[str, str]

    def text(self, name: str) -> str:
        return self.fields.get(name, "").replace("\r\n", "\n").strip()

    def number(self, name: str, otherwise: int = 0) -> int:
        if not re.fullmatch(r"[0-9]{0,18}", given := self.text(name)):
            raise UsageError(f"The {name} must be a whole number, of at most 18 digits.")
        return int(given or otherwise)


Screen = Callable[[Visit], Awaitable[Values]]
