"""Moves residents into a test's house, and reads back what they did."""

import asyncio
import itertools
import sys
from contextlib import asynccontextmanager

import tomli_w

from ajar.engines.caller import Model
from ajar.engines.loading import loaded
from ajar.features.feature import Context
from ajar.features.residents import resident as moved_in
from ajar.house.settings import Settings
from ajar.mailbox import outbox
from ajar.residents import memory, room
from ajar.residents.wake import wake
from tests.residents.mind import KEY

CHANNEL = 3
_keys = itertools.count()


def settled(home, db, mind, key="sage", model=None, residents=None, channel=CHANNEL, **section):
    """A resident on `mind`. `residents` holds the sections of all who live there."""
    settings = Settings.model_validate(
        {
            "residents": residents or {key: section},
            "models": {"default": {"url": "http://127.0.0.1:1", **(model or {})}},
            "discord": {"shared_channel_id": channel},
        }
    )
    models = {"default": Model("default", settings.models["default"], mind)}
    return moved_in(Context(home, settings, db, models), key)


def set_up(home, server, api, **model):
    """Writes `ajar.toml` with Sage on the server, and `.env` with a key."""
    tables = {
        "models": {"far": server.section(api, **model)},
        "residents": {"sage": {"model": "far"}},
        "discord": {"shared_channel_id": CHANNEL},
    }
    home.settings_file.write_text(tomli_w.dumps(tables))
    home.secrets_file.write_text(f"ANTHROPIC_API_KEY={KEY}\n")


@asynccontextmanager
async def on_server(home, db):
    """Sage as `ajar.toml` has her, on a real engine."""
    settings = home.settings()
    async with loaded(home, settings, ["far"], {}, db.clock) as models:
        yield moved_in(Context(home, settings, db, models), "sage")


async def woken(resident, *steps, said=""):
    resident.model.engine.will(*steps)
    return await wake(resident, "clock", said)


async def say(db, text, to=None, sender="Ada"):
    """A member speaks in the room. Returns the message's key."""
    key = f"message {next(_keys)}"
    async with db.write() as tx:
        assert await room.hear(tx, room.Said(key, f"d:{sender}", sender, tx.now, text, to)) is None
    return key


async def posts(db):
    async with db.read() as tx:
        return [
            "".join(part.text for part in await outbox.parts(tx, post))
            for post in await outbox.unposted(tx, "queued")
            if post.purpose == "wake"
        ]


async def journal(db, resident="sage"):
    async with db.read() as tx:
        return [kept.text for kept in reversed(await memory.latest(tx, resident, 1000))]


def plant(home, files):
    for name, text in files.items():
        file = home.folder / "library" / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text if isinstance(text, bytes) else text.encode())


async def start(*arguments):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), asyncio.subprocess.PIPE)
    return await asyncio.create_subprocess_exec(sys.executable, "-m", "ajar", *arguments, **pipes)


async def ajar(*arguments):
    process = await start(*arguments)
    out, err = await process.communicate()
    return process.returncode, out.decode(), err.decode()
