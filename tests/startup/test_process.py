"""The running house as a process: what must not stop it, and what must."""

import asyncio
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from ajar.house.errors import UsageError
from ajar.residents import rhythm
from ajar.startup.run import Plan, run_house
from ajar.upkeep import service
from simulation.loopback_discord.guild import until
from simulation.stories import count

RUN = [sys.executable, "-m", "ajar", "run"]
HANGS = """
import asyncio, pathlib, time

class Tide:
    name, about = "tide", "the sea"

    async def read(self):
        pathlib.Path(__file__).with_name("hanging").touch()
        await asyncio.to_thread(time.sleep, 3600)
"""


@pytest.fixture(autouse=True)
def served(home, model_server):
    home.settings_file.write_text(model_server.toml())


async def test_nova_goes_on_while_every_wake_of_sages_fails(home, db, monkeypatch):
    monkeypatch.setattr(rhythm, "beat", None)
    house = asyncio.create_task(run_house(home, Plan(wait=False)))
    await until(lambda: count(db, "alarms WHERE message LIKE 'Sage failed%'"))
    before = await count(db, "turns")
    await until(lambda: count(db, f"turns WHERE id > {before + 2}"))
    assert house.cancel()
    await asyncio.wait([house])


async def test_sigterm_stops_a_house_whose_plugin_hangs_in_a_thread(tmp_path):
    (tmp_path / "tides.py").write_text(HANGS)
    (about := tmp_path / "tides-1.dist-info").mkdir()
    (about / "METADATA").write_text("Name: tides\nVersion: 1\n")
    (about / "entry_points.txt").write_text("[ajar.channels]\ntide = tides:Tide\n")
    env = os.environ | {"PYTHONPATH": str(tmp_path)}
    house = await asyncio.create_subprocess_exec(*RUN, env=env, stdin=subprocess.DEVNULL)
    try:
        await until((tmp_path / "hanging").exists)
        house.send_signal(signal.SIGTERM)
        assert await asyncio.wait_for(house.wait(), 120) == 0
    finally:
        if house.returncode is None:
            house.kill()


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="it needs a full device")
async def test_the_house_runs_on_when_the_disk_of_its_log_is_full(db):
    with Path("/dev/full").open("w") as full:  # noqa: ASYNC230
        house = await asyncio.create_subprocess_exec(
            *RUN, "--turns", "3", "--no-wait", stdin=subprocess.DEVNULL, stdout=full, stderr=full
        )
    assert await house.wait() == 0
    assert await count(db, "turns WHERE outcome IS NOT NULL") == 3


async def test_a_log_that_launchd_holds_open_is_kept_short_and_private(home, monkeypatch):
    monkeypatch.setattr(service, "LOG_BYTES", 1000)
    file = home.folder / "ajar.log"
    with file.open("a", buffering=1) as log:
        log.writelines(f"line {n}\n" for n in range(500))
        file.chmod(0o644)
        await service.trim_log(home)
        log.write("the next\n")
    *kept, newest, last = file.read_text().splitlines()
    assert (newest, last, file.stat().st_mode & 0o777) == ("line 499", "the next", 0o600)
    assert 20 < len(kept) < 60 and all(line.startswith("line 4") for line in kept)


@pytest.mark.parametrize("name", ["DISCORD_BOT_TOKEN", "TOKEN", "discordtoken"])
async def test_a_token_under_another_name_is_not_passed_over(home, name):
    home.secrets_file.write_text(f"{name}=a.b.c")
    with pytest.raises(UsageError, match="The bot needs it as DISCORD_TOKEN"):
        await run_house(home, Plan(turns=1))
