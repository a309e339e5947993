import pytest

from ajar.reach.core.card import Person, Request
from ajar.reach.setup import route_of
from tests.discord_fixtures import *  # noqa: F403
from tests.reach.cloud import serving, set_up


@pytest.fixture
def root(tmp_path):
    folder = tmp_path / "repository"
    folder.mkdir()
    return folder


@pytest.fixture
def cloud(home, root):
    with serving() as server:
        set_up(home, server, root)
        yield server


@pytest.fixture
def ask(home, db, cloud):
    """Previews and approves, through the real search and the real clients."""

    async def ask(model="openai", question="What is it?", search=None, route=None):
        route, ada = route or route_of(home, db), Person("uid:1", "Ada")
        request = Request.of(model, question, evidence=search is not None, search=search)
        return await route.approve(ada, (await route.preview(ada, request)).id)

    return ask
