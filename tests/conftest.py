import os
import time
from pathlib import Path

import pytest
from hypothesis import settings as hypothesis_settings

from ajar.council.oversight import sentences
from ajar.council.oversight.sentences import classify
from ajar.engines import encoder
from ajar.house.database import Database
from ajar.house.home import Home
from simulation import scripted_readers
from simulation.clock import FakeClock
from simulation.model_server import serving
from simulation.scripted import Script, make_nova

os.environ["TZ"] = "UTC"  # a house tells the time in its machine's zone
time.tzset()
hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def no_real_house(monkeypatch, tmp_path):
    """No test sees the secrets or the house of whoever runs it."""
    monkeypatch.delenv("DISCORD_TOKEN", raising=False)
    monkeypatch.delenv("ANTHROPIC_API_KEY", raising=False)
    monkeypatch.setenv("AJAR_HOME", str(tmp_path / "house"))
    monkeypatch.setenv("AJAR_ENCODER", str(tmp_path / "no encoder"))
    monkeypatch.setattr(sentences, "classify", scripted_readers.classify)


@pytest.fixture
async def with_encoder(no_real_house, monkeypatch):
    """The real sentence encoder, which is downloaded once. Other tests go without it."""
    monkeypatch.delenv("AJAR_ENCODER")
    monkeypatch.setattr(sentences, "classify", classify)
    await encoder.fetch()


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


@pytest.fixture
def script():
    return Script()


@pytest.fixture
async def her_db(home, clock):
    async with Database.open(home.database_file, clock, hers=True) as database:
        yield database


@pytest.fixture
def nova(her_db, home, script):
    return make_nova(her_db, home, script)


@pytest.fixture
def model_server(script):
    with serving(script) as server:
        yield server


@pytest.fixture(scope="session")
def tiny():
    """The GGUF file of SmolLM2-135M-Instruct."""
    from tests.real_model import fetch_tiny

    return fetch_tiny()
