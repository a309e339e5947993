import pytest

from ajar.council.channels.wire import Wire
from ajar.house.settings import Settings
from ajar.startup import resident_models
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
    nova = cast(her_db, home, Actor(), resident_models.journal_channel(her_db, Settings()))
    wire = Wire(her_db, resident_models.wire_targets(Settings()))
    channels = [wire if channel.name == "wire" else channel for channel in nova.channels]
    return type(nova)(**vars(nova) | {"channels": channels})
