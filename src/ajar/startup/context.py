"""What the parts that run beside the council are given."""

from collections.abc import Mapping
from dataclasses import dataclass

from ajar.engines.caller import Model
from ajar.house.bell import Bell
from ajar.house.database import Database
from ajar.house.home import Home
from ajar.house.settings import Settings


@dataclass(frozen=True)
class Running:
    home: Home
    settings: Settings
    db: Database
    """Not Nova's connection, so it cannot write her seed, her mutes or her dial."""
    models: Mapping[str, Model]
    """By their names in the settings. None of them ever has her adapter."""
    bell: Bell
    """Rung when there may be something to post."""
