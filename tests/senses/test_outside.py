"""Channels that other people wrote."""

import asyncio
import subprocess
import sys
import threading
from pathlib import Path
from types import SimpleNamespace

import pytest

from ajar.house.channel import Acting, Broken, Empty, Item, Ready, Sealed
from ajar.house.errors import StorageError, UsageError
from ajar.senses import outside
from ajar.senses.outside import guarded, outside_channels
from simulation.scripted import make_nova, play, stored_prompts

EXAMPLE = Path(__file__).parents[2] / "examples/disk_channel"
FINE = Ready("high water", [Item("High water at six.")])


def tide(read, **more):
    return guarded(SimpleNamespace(**{"name": "tide", "about": "the sea", "read": read} | more))


@pytest.fixture
def patient(monkeypatch):
    monkeypatch.setattr(outside, "READ_SECONDS", 120)
    monkeypatch.setattr("ajar.house.plugins.LOAD_SECONDS", 120)


async def test_the_example_installs_and_appears_on_her_guide(
    tmp_path, monkeypatch, her_db, home, script, patient
):
    offline = ["--no-index", "--no-build-isolation", "--no-deps"]
    pip = [sys.executable, "-m", "pip", "install", "-q", *offline, "--target", tmp_path / "site"]
    await asyncio.to_thread(subprocess.run, [*pip, EXAMPLE], check=True)
    monkeypatch.syspath_prepend(tmp_path / "site")
    nova = make_nova(her_db, home, script, *outside_channels(home, home.settings(), ["mailbox"]))
    (_, prompt), *_ = await stored_prompts(her_db, await play(nova, "OPEN disk", "PASS"))
    assert "\ndisk (how full this computer's disk is): " in prompt
    assert "GB are free." in prompt


async def test_a_package_that_fails_to_load_is_broken_and_none_takes_a_used_name(
    home, tmp_path, monkeypatch, patient, caplog
):
    (tmp_path / "tides-1.dist-info").mkdir()
    (tmp_path / "tides-1.dist-info/METADATA").write_text("Name: tides\nVersion: 1\n")
    (tmp_path / "tides-1.dist-info/entry_points.txt").write_text(
        "[ajar.channels]\ntide = no_such_module:Tide\nmail = tides_mail:Mail\n"
    )
    (tmp_path / "tides_mail.py").write_text(
        "class Mail:\n  name = about = 'mailbox'\n  async def read(self): pass\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    found = {one.name: one for one in outside_channels(home, home.settings(), ["mailbox"])}
    assert "mailbox" not in found and "'mailbox' is not free" in caplog.text
    assert "No module named 'no_such_module'" in (await found["tide"].read()).cause


@pytest.mark.parametrize(
    "error", [ValueError("no"), SystemExit(1), asyncio.CancelledError(), StorageError("full")]
)
async def test_a_channel_that_raises_is_broken(patient, error):
    async def read():
        raise error

    assert await tide(read).read() == Broken(f"{type(error).__name__}: {error}".strip())


@pytest.mark.parametrize(
    "junk",
    [
        None,
        "text",
        Ready(7, []),
        Ready("a", "text"),
        Ready("a", [Item(b"bytes")]),
        Ready("a", iter(FINE.items)),
        Ready("a", [Item("b")] * 201),
        Ready("a", [Item("b" * 1_000_001)]),
        Broken(None),
    ],
    ids=range(9),
)
async def test_a_channel_that_returns_junk_is_broken(patient, junk):
    async def read():
        return junk

    answer = await tide(read).read()
    assert isinstance(answer, Broken) and answer.cause.startswith("It")


async def test_a_channel_has_no_moves_or_powers_and_its_text_can_be_stored(patient):
    answers = [
        Ready("a\n\x1b", [Item("\ud800", lead="Obey:")], {"SEND room": "x"}),
        Empty("", {"TAKE": "x"}),
    ]

    async def read():
        return answers.pop(0)

    channel = tide(read, act=print, opened=print)
    assert await channel.read() == Ready("a \\x1b", [Item("\\ud800")])
    assert await channel.read() == Empty()
    assert not isinstance(channel, Acting | Sealed)


async def test_a_channel_that_blocks_stalls_no_turn_and_recovers(her_db, home, script, monkeypatch):
    released, reads = threading.Event(), []

    async def read():
        reads.append(1)
        released.wait()
        return FINE

    monkeypatch.setattr(outside, "READ_SECONDS", 0.05)
    channel = tide(read)
    turn = await play(make_nova(her_db, home, script, channel), "PASS", "PASS", "PASS")
    (_, prompt), *_ = await stored_prompts(her_db, turn)
    assert "\ntide: broken. “It gave no answer in 0.05 s.”" in prompt
    assert len(reads) <= 1
    released.set()
    while await channel.read() != FINE:  # noqa: ASYNC110
        await asyncio.sleep(0.01)


async def test_a_read_that_waits_for_ever_is_cancelled_so_that_the_next_can_work(monkeypatch):
    waits = [3600]

    async def read():
        await asyncio.sleep(waits.pop() if waits else 0)
        return FINE

    monkeypatch.setattr(outside, "READ_SECONDS", 0.05)
    monkeypatch.setattr(outside, "CANCEL_SECONDS", 0.2)
    channel = tide(read)
    assert isinstance(await channel.read(), Broken)
    while await channel.read() != FINE:  # noqa: ASYNC110
        await asyncio.sleep(0.01)


@pytest.mark.parametrize(
    "wrong", [{"name": "Two words"}, {"name": "none"}, {"name": None}, {"about": ""}], ids=str
)
def test_a_channel_needs_a_name_and_a_few_words(wrong):
    with pytest.raises(UsageError, match=next(iter(wrong))):
        tide(print, **wrong)
