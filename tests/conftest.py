import os
from pathlib import Path

import pytest
from hypothesis import settings as hypothesis_settings

from house.database import Database
from house.home import Home
from tests.clock import FakeClock

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def no_real_house(monkeypatch, tmp_path):
    """No test sees the secrets or the house of whoever runs it."""
    monkeypatch.delenv("DISCORD_TOKEN", raising=False)
    monkeypatch.delenv("ANTHROPIC_API_KEY", raising=False)
    monkeypatch.setenv("AJAR_HOME", str(tmp_path / "house"))


@pytest.fixture
def home(no_real_house):
    return Home.find()


@pytest.fixture
def clock():
    return FakeClock()


@pytest.fixture
async def db(home, clock):
    async with Database.open(home.database_file, clock) as database:
        yield database


@pytest.fixture
def samples():
    if "AJAR_SAMPLES" not in os.environ:
        pytest.skip("AJAR_SAMPLES does not name a folder of outside samples")
    return Path(os.environ["AJAR_SAMPLES"])
