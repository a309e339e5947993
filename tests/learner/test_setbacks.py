"""Bakes that give no adapter, and the watch that starts them."""

import asyncio
import os
import signal
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from ajar.features import learner
from ajar.house.audit import alarms
from ajar.house.errors import AjarError
from ajar.house.settings import Settings
from ajar.learner import adapters, baking, memory, source
from ajar.learner.process import Priority
from simulation.scripted import play
from tests.learner.houses import BASE, Wearer, card, cycles, musing, recorded, start


def settings_for(file, **learner):
    # A bake of low priority would never start on a machine that is busy with other tests.
    learner = {"low_priority": False, "bake_after": 24} | learner
    return Settings.model_validate({"models": {"default": {"path": str(file)}}, "learner": learner})


@pytest.fixture
async def nova(her_db, home, hollow):
    """She has said enough for a bake."""
    engine = Wearer(file=hollow)
    engine.says(musing())
    nova = await start(her_db, home, engine)
    await cycles(nova, 2)
    return nova


def bake(home, settings, db, show=lambda progress: None, low=Priority.BELOW_THIS_PROCESS):
    return learner.bake(home, settings, db, low, show)


def trainers(parent=None):
    found = []
    for child in psutil.Process(parent).children():
        with suppress(psutil.Error):
            found += [child] if "ajar.learner.trainer" in child.cmdline() else []
    return found


async def until(condition):
    while not (result := condition()):  # noqa: ASYNC110  (other processes set no event)
        await asyncio.sleep(0.02)
    return result


def assert_nothing_is_left(home):
    assert not list(home.folder.glob("adapters/*"))
    assert not (home.folder / "baking").exists()


async def test_too_small_a_corpus_is_refused_before_any_model_is_fetched(db, home):
    settings = Settings.model_validate({"models": {"default": {"repo": "nobody/nothing"}}})
    with pytest.raises(AjarError, match=r"needs 24 different things that she said, and it has 0"):
        await bake(home, settings, db)


async def test_a_seat_on_a_server_cannot_be_baked_for(nova, db, home):
    attic = {"url": "http://127.0.0.1:9/v1"}
    settings = Settings.model_validate(
        {"models": {"attic": attic}, "seats": {"executive": "attic"}}
    )
    with pytest.raises(AjarError, match="the executive's model runs on a server"):
        await bake(home, settings, db)


async def test_a_gguf_file_alone_cannot_be_baked_for(nova, db, home, hollow):
    (hollow.parent / "source" / "model.safetensors").unlink()
    with pytest.raises(AjarError, match="has no trainable weights"):
        await bake(home, settings_for(hollow), db)


async def test_a_missing_extra_is_named_with_its_cure(nova, db, home, hollow, monkeypatch):
    monkeypatch.setattr(source, "LIBRARIES", ("a_missing_library",))
    with pytest.raises(AjarError, match=r"not installed.*pip install '\.\[learner\]'"):
        await bake(home, settings_for(hollow), db)


async def test_short_memory_puts_the_bake_off_and_says_so(nova, db, home, hollow, monkeypatch):
    monkeypatch.setattr(memory, "free", lambda: 2e8)
    for _ in range(2):
        with pytest.raises(AjarError, match=r"put off: it needs 1\.1 GB of memory, and 0\.2 GB"):
            await bake(home, settings_for(hollow), db)
    assert [entry["event"] for entry in await recorded(db)] == ["put off"]
    await play(nova, "PASS")
    assert "The last bake was put off: it needs 1.1 GB" in nova.executive.prompts[-1]
    assert_nothing_is_left(home)


async def test_a_machine_that_is_too_small_never_starts_a_bake_and_says_why(
    nova, her_db, db, home, hollow, monkeypatch, caplog
):
    with (hollow.parent / "source" / "model.safetensors").open("wb") as weights:
        weights.truncate(6_150_000_000)  # the default model's, in a file that is all hole
    monkeypatch.setattr(memory, "total", lambda: 4e9)
    caplog.set_level("INFO")
    assert await learner.watch(home, settings_for(hollow), db) is None
    doorstep = await learner.doorstep(home, settings_for(hollow), her_db, nova.seats)
    assert "GB of memory, and the house may use 4.0 GB" in doorstep.cannot_bake
    assert doorstep.cannot_bake in caplog.text and not await recorded(db)


async def test_a_bake_is_stopped_before_memory_runs_out(nova, db, home, hollow, monkeypatch):
    def others_grow(_):
        monkeypatch.setattr(memory, "free", lambda *_: 3e8)

    with pytest.raises(baking.NotNow, match=r"stopped when only 0\.3 GB of memory were left"):
        await bake(home, settings_for(hollow), db, others_grow)
    assert not trainers()
    assert_nothing_is_left(home)


@pytest.mark.parametrize(
    ("sent", "told"),
    [(signal.SIGKILL, "failed: it was killed"), (signal.SIGTERM, "put off: it was stopped")],
)
async def test_a_killed_bake_leaves_nothing_and_she_runs_on(nova, db, home, hollow, sent, told):
    with pytest.raises(AjarError, match=told):
        await bake(home, settings_for(hollow), db, lambda _: trainers()[0].send_signal(sent))
    assert_nothing_is_left(home)
    await play(nova, "PASS")
    assert "doorstep" in nova.executive.prompts[-1]
    assert "The last bake" in nova.executive.prompts[-1]


async def test_one_bake_runs_at_a_time_and_ends_when_cancelled(nova, db, home, hollow):
    first = asyncio.create_task(bake(home, settings_for(hollow), db))
    (trainer,) = await until(trainers)
    with pytest.raises(AjarError, match="already running"):
        await bake(home, settings_for(hollow), db)
    assert (home.folder / "baking").exists()
    first.cancel()
    await asyncio.wait([first])
    await until(lambda: not trainer.is_running())
    assert_nothing_is_left(home)
    assert not await recorded(db)


async def test_the_oven_ends_when_its_house_is_killed(nova, home, hollow):
    toml = f'[models.default]\npath = "{hollow}"\n[learner]\nlow_priority = false'
    home.settings_file.write_text(toml)
    command = await asyncio.create_subprocess_exec(sys.executable, "-m", "ajar", "bake")
    (trainer,) = await until(lambda: trainers(command.pid))
    await until(lambda: trainer.num_threads() > 1)
    hollow.unlink()
    os.mkfifo(hollow)  # opening it blocks, so the trainer cannot end by itself
    command.kill()
    await command.wait()
    with suppress(psutil.NoSuchProcess):
        await until(lambda: trainer.status() == psutil.STATUS_ZOMBIE)
    assert not list(home.folder.glob("adapters/*"))


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have only nice")
@pytest.mark.parametrize("low", [Priority.BELOW_THIS_PROCESS, Priority.BELOW_OTHER_SESSIONS])
async def test_a_bake_gives_way_to_the_house(nova, db, home, hollow, low):
    baking_now = asyncio.create_task(
        bake(home, settings_for(hollow, low_priority=True), db, low=low)
    )
    (trainer,) = await until(trainers)
    await until(lambda: os.sched_getscheduler(trainer.pid) == os.SCHED_IDLE)
    proc = Path(f"/proc/{trainer.pid}")
    assert (proc / "oom_score_adj").read_text() == "1000\n"
    assert (os.getsid(trainer.pid) == os.getsid(0)) == (low is Priority.BELOW_THIS_PROCESS)
    if low is Priority.BELOW_OTHER_SESSIONS and (proc / "autogroup").exists():
        assert (proc / "autogroup").read_text().endswith("nice 19\n")
    baking_now.cancel()
    await asyncio.wait([baking_now])


async def test_the_watch_bakes_each_time_the_corpus_has_grown_enough(
    nova, db, home, hollow, monkeypatch
):
    began_after = []

    async def baked_at_once(home, db, corpus, recipe, show):
        began_after.append(corpus.newest_call)
        async with db.write() as tx:
            return await adapters.add(tx, "a" * 64, BASE, corpus.newest_call, card())

    monkeypatch.setattr(baking, "bake", baked_at_once)
    settings = settings_for(hollow, bake_after=40)
    for more in (0, 1, 1, 1, 1):  # 19 utterances each, after the first 38
        await cycles(nova, more)
        assert await learner.watch(home, settings, db) == learner.LOOK_SECONDS
    assert began_after == [57, 114]


async def test_a_failed_bake_is_an_alarm_and_is_not_tried_again_soon(nova, db, home, hollow):
    watch = asyncio.create_task(learner.watch(home, settings_for(hollow), db))
    (trainer,) = await until(trainers)
    trainer.kill()
    assert await watch == learner.FAILED_SECONDS
    async with db.read() as tx:
        (alarm,) = await alarms.sounding(tx)
    assert alarm.message.startswith("The bake failed: it was killed")


async def test_no_error_in_a_bake_stops_the_house(nova, db, home, hollow, monkeypatch):
    monkeypatch.setattr(baking, "bake", None)
    assert await learner.watch(home, settings_for(hollow), db) == learner.FAILED_SECONDS


async def test_a_watch_that_is_off_or_cannot_bake_stays_quiet(nova, db, home, hollow):
    (hollow.parent / "source" / "config.json").unlink()
    for automatic in (False, True):
        async with db.write() as tx:
            await alarms.sound(tx, adapters.ALARM, "The bake failed.")
        assert await learner.watch(home, settings_for(hollow, automatic=automatic), db) is None
        async with db.read() as tx:
            assert not await alarms.sounding(tx)
    assert not await recorded(db)
