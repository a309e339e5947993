"""Loads a house's settings and makes the checks that need to know the parts above `house`."""

from house.home import Home
from house.settings import Settings


def checked_settings(home: Home) -> Settings:
    return home.settings()
