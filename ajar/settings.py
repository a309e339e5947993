"""Loads a house's settings and makes the checks that need to know the parts above `house`."""

from ajar import residence
from council import seats
from house.home import Home
from house.settings import Settings


def checked_settings(home: Home) -> Settings:
    settings = residence.effective(home, home.settings())
    seats.assign(settings)
    return settings
