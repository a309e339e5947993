import pytest

from tests.window.visiting import window_on


@pytest.fixture
async def window(home, db):
    async with window_on(home) as visitor:
        yield visitor
