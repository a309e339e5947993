import json
import socket
import sqlite3
import sys
from contextlib import closing
from dataclasses import dataclass, replace

import pytest

from ajar.council.channels import mailbox
from ajar.council.mail import replying
from ajar.council.turn.guide import Guide
from ajar.features import models, upkeep
from ajar.house.audit import alarms, record
from ajar.house.channel import Broken, Empty, Item, Ready
from ajar.mailbox import reading
from ajar.startup import doctor
from ajar.startup import nova as assembly
from ajar.upkeep import service
from ajar.upkeep.health_check import check_channels
from simulation.scripted import make_nova, play, write

DOORS = [
    "mailbox", "powerline", "weather", "headlines", "sky", "journal",
    "culture", "library", "history", "offers", "doorstep", "wire", "house",
]  # fmt: skip


@dataclass
class Door:
    contents: object
    name = "attic"
    about = "the attic"

    async def read(self):
        if isinstance(self.contents, Exception):
            raise self.contents
        return self.contents


def dump(home):
    with closing(sqlite3.connect(home.database_file)) as connection:
        return list(connection.iterdump())


def failures(checks):
    return {c.check: c.detail for c in checks if not c.ok}


async def nothing(*_):
    return None


async def none_in_line(*_):
    return []


async def test_a_knock_reaches_no_model_and_leaves_no_mark(nova, db, home, script):
    await write(db, "Ada", "hello")
    await play(nova, "MUTE mailbox", "PASS")
    before, asked = dump(home), len(script.prompts)
    assert await upkeep.check_daily(home, replace(nova, db=db)) == upkeep.DAY
    assert (dump(home), len(script.prompts)) == (before, asked)


@pytest.mark.parametrize(
    ("where", "name", "stub", "told"),
    [
        (mailbox, "envelope", nothing, "no envelope showed it"),
        (reading, "next_in_line", none_in_line, "cannot be fetched"),
        (reading, "unseal", nothing, "cannot be fetched"),
        (replying, "read_letter", nothing, "reached no prompt"),
        (Guide, "blocks", lambda *_: [], "no envelope showed it"),
        (Guide, "moves", [], "OPEN mailbox gives her nothing"),
    ],
)
async def test_each_break_on_a_letters_way_is_named(nova, monkeypatch, where, name, stub, told):
    assert not failures(await check_channels(nova))
    monkeypatch.setattr(where, name, stub)
    assert told in failures(await check_channels(nova))["mailbox"]


@pytest.mark.parametrize(
    ("contents", "told"),
    [
        (Broken("the ladder is gone"), "the ladder is gone"),
        (KeyError("rung"), "KeyError"),
        (Ready("boxes", []), "OPEN attic gives her nothing"),
    ],
)
async def test_a_failed_knock_alerts_operators_until_the_door_is_mended(
    her_db, home, script, contents, told
):
    door = Door(contents)
    nova = make_nova(her_db, home, script, door)
    assert await upkeep.check_daily(home, nova) < upkeep.DAY
    async with her_db.write() as tx:
        (alarm,) = await alarms.take_untold(tx)
    assert "attic" in alarm.message and told in alarm.message
    door.contents = Ready("boxes", [Item("a box")])
    await upkeep.check_daily(home, nova)
    async with her_db.read() as tx:
        assert not await alarms.sounding(tx)


@pytest.mark.parametrize("door", [door for door in DOORS if door != "doorstep"])
async def test_doctor_names_each_broken_door_and_no_other(home, model_server, monkeypatch, door):
    home.settings_file.write_text(model_server.toml())
    real = assembly.channels_of

    async def with_one_broken(*arguments):
        channels = await real(*arguments)
        (kind,) = {type(channel) for channel in channels if channel.name == door}
        read = kind.read

        async def stuck(self):
            if self.name == door:
                raise OSError("its hinge is rusted")
            return await read(self)

        monkeypatch.setattr(kind, "read", stuck)
        return channels

    monkeypatch.setattr(assembly, "channels_of", with_one_broken)
    ((name, detail),) = failures(await doctor.examine(home)).items()
    assert name == door and "rusted" in detail and "docs/" in detail


async def test_doctor_names_a_missing_adapter_and_an_unreadable_culture(home, db, model_server):
    from ajar.learner import adapters
    from ajar.learner.card import Card, Trial

    home.settings_file.write_text(model_server.toml())
    trial = Trial(loss=1, repetition=0, sample="")
    sizes = {"trained_rows": 1, "held_out_rows": 1, "first_at": 0, "last_at": 0, "left_out": {}}
    async with db.write() as tx:
        await adapters.add(tx, "a" * 64, "b" * 64, 0, Card(**sizes, before=trial, after=trial))
    (home.folder / "culture.md").write_bytes("é".encode("utf-16"))
    failed = failures(await doctor.examine(home))
    assert "ajar bake" in failed["doorstep"] and "Save it again as UTF-8" in failed["culture"]


def test_doctor_on_a_sound_house_passes_and_says_that_it_has_no_service(
    home, model_server, guild, ajar
):
    home.settings_file.write_text(model_server.toml())
    guild.configure(home)
    checks = json.loads(ajar("doctor", "--json").stdout)
    assert set(DOORS) < {check["check"] for check in checks}
    assert "will not survive a reboot" in checks[-1]["detail"]
    assert not model_server.requests and "GET /gateway" not in guild.rest.requests


async def test_doctor_points_out_a_model_that_nobody_uses(home, model_server):
    home.settings_file.write_text(model_server.toml() + model_server.toml("defualt"))
    idle = [c.check for c in await doctor.examine(home) if "No seat or resident" in c.detail]
    assert idle == ["model defualt"]


async def test_doctor_tells_an_installed_service_from_a_running_one(home, model_server):
    home.settings_file.write_text(model_server.toml())
    service.install(service.service_of(home))
    assert "not running" in (await doctor.examine(home))[-1].detail
    with home.occupied():
        assert all(check.ok for check in await doctor.examine(home))


async def test_doctor_names_each_kind_of_missing_model_and_loads_none(home, monkeypatch):
    monkeypatch.setenv("AJAR_CACHE", str(home.folder / "cache"))
    monkeypatch.setitem(sys.modules, "llama_cpp", None)
    (home.folder / "text.gguf").write_text("<html>")
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unheard.getsockname()[1]}/v1"
        home.settings_file.write_text(
            f'models.gone.path = "gone.gguf"\nmodels.text.path = "text.gguf"\n'
            f'models.down.url = "{url}"\nmodels.keyless = {{url = "{url}", key_env = "NO_KEY"}}'
        )
        failed = failures(await doctor.examine(home))
    assert "Correct models.gone.path" in failed.pop("model gone")
    assert "not a GGUF file" in failed.pop("model text")
    assert "Cannot reach" in failed.pop("model down")
    assert "NO_KEY, which is not set" in failed.pop("model keyless")
    assert not failed


@pytest.mark.parametrize("ending", ["", "/", "/v1", "/v1/"])
async def test_doctor_asks_anthropic_where_the_engine_would(home, monkeypatch, ending):
    asked = []

    async def answered(url, headers, setting):
        asked.append((url, headers["x-api-key"]))
        return 200, b""

    monkeypatch.setattr(models, "answer_of", answered)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "key")
    home.settings_file.write_text(
        f'[models.default]\napi = "anthropic"\nname = "c"\nurl = "http://127.0.0.1:1{ending}"\n'
        "input_price = 3.0\noutput_price = 15.0"
    )
    assert "model default" not in failures(await doctor.examine(home))
    assert asked == [("http://127.0.0.1:1/v1/models?limit=1000", "key")]


async def test_doctor_names_what_is_wrong_with_discord(home, guild, model_server):
    async def told():
        return failures(await doctor.examine(home))["discord"]

    home.settings_file.write_text(model_server.toml())
    guild.configure(home)
    guild.letters.denied.add("view_channel")
    assert f"cannot see the channel {guild.letters.id}" in await told()
    token, guild.token = guild.token, "another"
    assert "Reset Token" in await told() and token not in await told()
    home.secrets_file.unlink()
    assert "not its token" in await told()


async def test_doctor_names_a_low_disk_a_clock_set_back_and_an_alarm(
    home, db, clock, model_server, monkeypatch
):
    home.settings_file.write_text(model_server.toml())
    monkeypatch.setattr(upkeep, "SPARE_BYTES", 10**18)
    clock.wall = 4e9
    async with db.write() as tx:
        await record.append(tx, record.Kind.START, record.HOUSE, {})
        await alarms.sound(tx, "smoke", "There is smoke.")
    failed = failures(await doctor.examine(home))
    assert "Free some space" in failed["disk"] and "set it" in failed["clock"]
    assert failed["alarms"] == "There is smoke."


async def test_doctor_names_a_damaged_database_and_checks_the_rest(home, model_server):
    home.settings_file.write_text(model_server.toml())
    home.database_file.write_bytes(b"not a database" * 500)
    checks = await doctor.examine(home)
    assert list(failures(checks)) == ["database"]
    assert "disk" in {check.check for check in checks}


async def test_an_empty_door_is_no_fault(her_db, home, script):
    assert not failures(await check_channels(make_nova(her_db, home, script, Door(Empty()))))
