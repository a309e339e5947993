"""Loads a house's settings and makes the checks that need to know the parts above `house`."""

from council import seats
from house.home import Home
from house.settings import Settings


def checked_settings(home: Home) -> Settings:
    settings = home.settings()
    seats.assign(settings)
    return settings
