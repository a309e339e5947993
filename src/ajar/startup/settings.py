"""Loads a house's settings and makes the checks that need to know the parts above `house`."""

from ajar.council import seats
from ajar.house.home import Home
from ajar.house.settings import Settings
from ajar.startup import resident_models


def checked_settings(home: Home) -> Settings:
    settings = resident_models.effective(home, home.settings())
    seats.assign(settings)
    return settings
