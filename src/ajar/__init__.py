"""A language model receives only what it chose to receive.

The names below are ajar's whole Python API. Every other module is internal.
"""

from ajar.api import House, open_house
from ajar.house.channel import Broken, Channel, Empty, Item, NotConnected, Ready
from ajar.house.errors import AjarError
from ajar.house.plugins import Plugin

__all__ = [
    "AjarError",
    "Broken",
    "Channel",
    "Empty",
    "House",
    "Item",
    "NotConnected",
    "Plugin",
    "Ready",
    "open_house",
]
