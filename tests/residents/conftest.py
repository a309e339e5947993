import pytest

from ajar.council.channels.wire import Wire
from ajar.features.council import wire_targets
from ajar.house.settings import Settings
from ajar.residents.journal_channel import Journal
from tests.council.story import Actor, cast
from tests.discord_fixtures import *  # noqa: F403
from tests.residents.living import settled
from tests.residents.mind import Mind, serving


@pytest.fixture
def mind():
    return Mind()


@pytest.fixture
def sage(home, db, mind):
    return settled(home, db, mind)


@pytest.fixture
def server():
    with serving() as running:
        yield running


@pytest.fixture
def nova(her_db, home):
    """With the journal on her guide, and Sage on her wire."""
    nova = cast(her_db, home, Actor(), Journal(her_db, Settings()))
    wire = Wire(her_db, wire_targets(home, Settings()))
    channels = [wire if channel.name == "wire" else channel for channel in nova.channels]
    return type(nova)(**vars(nova) | {"channels": channels})
