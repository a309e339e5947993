"""A tool with which a resident asks when to sow."""

from typing import Literal

from ajar import Plugin

NORTH = {"beans": 5, "garlic": 10, "peas": 3}


def sowing_month(crop: Literal["beans", "garlic", "peas"], plugin: Plugin) -> str:
    """Say in which month of the year a crop is sown in our garden."""
    shift = 6 if plugin.settings.get("hemisphere") == "south" else 0
    return f"Sow {crop} in month {(NORTH[crop] + shift - 1) % 12 + 1}."
