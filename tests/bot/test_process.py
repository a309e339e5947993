"""`ajar run` in a process of its own."""

import asyncio
import sys
from contextlib import asynccontextmanager

import pytest

from simulation.loopback_discord.guild import until

PARTS = [" ".join([word] * 300) for word in ("first", "again", "final")]


@pytest.fixture(autouse=True)
def configured(guild, home, model_server):
    rhythm = "[rhythm]\nsteering_seconds = 0.2\n"
    home.settings_file.write_text(f'{rhythm}[models.default]\nurl = "{model_server.url}"\n')
    guild.configure(home)


@asynccontextmanager
async def running():
    """Killed on the way out."""
    house = await asyncio.create_subprocess_exec(
        *(sys.executable, "-m", "ajar", "run"),
        stdin=asyncio.subprocess.DEVNULL,
        stderr=asyncio.subprocess.PIPE,
    )
    try:
        yield house
    finally:
        if house.returncode is None:
            house.kill()
        await house.wait()


async def test_a_kill_in_the_middle_of_a_reply_loses_and_repeats_nothing(guild, ada, script):
    script.replies("\n\n".join(PARTS))
    script.next_choice = lambda: "OPEN mailbox"
    cut_off = guild.fail(
        f"POST /channels/{guild.dm(ada).id}/messages", skip=2, carried_out=True, hang=True
    )
    async with running():
        await until(lambda: guild.gateway.connected)
        guild.say(ada, "Tell me at length.")
        await until(cut_off.struck.is_set)
    guild.pass_time(3600)
    script.replies("Welcome back.")
    missed = guild.say(ada, "Hello again.")
    async with running():
        await guild.replies_to(missed)
    assert [post.content for post in guild.dm(ada).posts[1:]] == [*PARTS, "Welcome back."]


async def test_a_wrong_token_ends_the_run_with_one_message(monkeypatch):
    monkeypatch.setenv("DISCORD_TOKEN", "not.the.token")
    async with running() as house:
        _, said = await house.communicate()
    (line,) = said.decode().splitlines()
    assert house.returncode == 2
    assert "Discord does not accept the token" in line and "not.the.token" not in line
