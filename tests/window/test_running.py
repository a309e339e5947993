"""`ajar window` and `[window] port`, beside a house that runs."""

import asyncio
import json
import socket
import sys
from subprocess import DEVNULL, PIPE

import pytest

from ajar import open_house
from ajar.window import words
from ajar.window.key import Key
from simulation import stories
from simulation.scripted import write
from tests.house.command import ajar
from tests.window.visiting import visitor


async def started(*arguments):
    return await asyncio.create_subprocess_exec(
        sys.executable, "-m", "ajar", *arguments, stdin=DEVNULL, stdout=PIPE, stderr=PIPE
    )


async def test_the_running_house_serves_it_and_keeps_the_key_out_of_its_log(home, model_server):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    home.settings_file.write_text(f"{model_server.toml()}[window]\nport = {port}\n")
    house = await started("run")
    try:
        log = await house.stderr.readuntil(b"prints its link")
        link = (await ajar("window")).stdout.strip()
        assert link == Key.of(home).link(port)
        async with visitor(link) as window:
            assert "not running" not in await window.text("now")
    finally:
        house.terminate()
        rest = b"".join(await house.communicate())
    assert house.returncode == 0 and Key.of(home).secret.encode() not in log + rest


async def test_a_port_that_is_taken_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = await ajar("window", "--port", port := taken.getsockname()[1])
    assert done.returncode == 1 and f"cannot have port {port} (address already" in done.stderr


@pytest.mark.model
async def test_her_words_reach_another_process_while_she_speaks_and_stay_nowhere(home, tiny):
    home.settings_file.write_text(f'[models.default]\npath = "{tiny}"\nthreads = 1\n')
    process = await started("window", "--port", "0")
    try:
        link = (await process.stdout.readline()).decode().strip()
        async with visitor(link) as window, open_house(home.folder) as house:
            running = asyncio.create_task(house.run(cycles=1, wait=False))
            while not any((heard := (await window.client.get("pulse")).json()["words"]).values()):
                assert not running.done()
                await asyncio.sleep(0.1)
            running.cancel()
            await asyncio.wait([running])
    finally:
        process.terminate()
    assert all(map(str.isdigit, heard)) and await process.wait() == 0
    assert not (home.folder / words.WORDS).exists()


async def test_an_erasure_removes_the_words_that_a_killed_house_left(home, db):
    await write(db, "Ada", "Hello.")
    (file := home.folder / words.WORDS).write_text(json.dumps({1: "Dear Ada"}))
    await stories.forget(home, db, "terminal:Ada")
    assert not file.exists()
