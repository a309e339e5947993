import pytest

from tests.council.story import Actor, Shelf, cast


@pytest.fixture
def actor():
    return Actor()


@pytest.fixture
def weather():
    return Shelf()


@pytest.fixture
def her(her_db, home, actor, weather):
    """Nova, played by `actor`, with `weather` beside the council's own channels."""
    return cast(her_db, home, actor, weather)
