import pytest

from ajar.house.database import Database
from tests.discord_fixtures import *  # noqa: F403
from tests.mcp.notes import Notes
from tests.residents.mind import Mind


@pytest.fixture
def mind():
    return Mind(context=8192)


@pytest.fixture
def notes(home, tmp_path):
    server = Notes(home, tmp_path / "notes")
    server.set_up()
    return server


@pytest.fixture(params=["stdio", "http"])
def either(request, notes):
    """The notes server, by each transport."""
    if request.param == "stdio":
        yield notes
        return
    with notes.on_the_web():
        notes.set_up()
        yield notes


@pytest.fixture
async def live_db(home):
    """On the real clock, as other processes and the bot are."""
    async with Database.open(home.database_file) as database:
        yield database
