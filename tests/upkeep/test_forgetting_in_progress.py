"""An erasure and the work that is in progress: neither undoes or holds up the other."""

import asyncio

import pytest

from ajar.council.cycle.deep import deep_cycle
from ajar.council.oversight import force
from ajar.council.rhythm import Rhythm
from ajar.house.audit import record
from ajar.house.audit.verify import verify
from ajar.house.privacy import forgetting
from ajar.residents import loop_watch
from ajar.residents.wake import wake
from ajar.startup import run
from ajar.startup.supervisor import Supervisor
from ajar.upkeep.forgetting import carry_out
from simulation import stories
from simulation.scripted import play, write
from simulation.stories import count, found_in, reply


@pytest.fixture
async def ada(db, nova):
    """Her reply on the wire is opened, so the next cycle is given it."""
    await play(nova, "SEND room", "PASS")
    await reply(db, 7, "Zqada", "zqsecret")
    await play(nova, "OPEN wire", "PASS")
    return "discord:7"


async def ask(db, sender_id):
    async with db.write() as tx:
        await forgetting.ask(tx, sender_id)


async def cycles(db):
    async with db.read() as tx:
        await verify(tx)
        return [entry.facts for entry in await record.entries(tx, kind=record.Kind.CYCLE)]


async def test_an_overdue_erasure_comes_before_the_first_turn(
    home, db, ada, model_server, monkeypatch
):
    async def late(*_):
        await asyncio.Event().wait()

    await ask(db, ada)
    async with db.write() as tx:
        await tx.run("UPDATE forgettings SET at = 0")
        await tx.run("INSERT INTO turns (at) VALUES (0)")  # which a kill left open
    monkeypatch.setattr(Supervisor, "run", late)
    home.settings_file.write_text(model_server.toml())
    await run.run_house(home, run.Plan(cycles=1, wait=False))
    assert model_server.requests and "zqsecret" not in str(model_server.requests)
    assert not found_in(home, "zqada", "zqsecret")


async def test_a_cycle_that_an_overdue_erasure_overtakes_ends_early(home, db, nova, ada, clock):
    async def an_hour_passes():
        clock.advance(forgetting.PATIENCE_SECONDS + 1)
        await carry_out(home, db, running=True)

    await ask(db, ada)
    await deep_cycle(nova, an_hour_passes)
    assert not found_in(home, "zqada", "zqsecret")
    (cycle,) = await cycles(db)
    assert "executive" in cycle["absent"] and not cycle["new_seed"]


async def test_a_paused_cycle_neither_holds_an_erasure_up_nor_undoes_it(
    home, db, nova, script, ada, clock
):
    unpaused = script.speak

    async def speak(prompt, sampling):
        async with db.write() as tx:
            if not await force.paused_by(tx):
                await force.pause(tx, force.Signature("Kim", "A rest."))
                await forgetting.ask(tx, ada)
        return await unpaused(prompt, sampling)

    async def wait(_):
        script.speak = unpaused
        await carry_out(home, db, running=True)
        assert not found_in(home, "zqsecret")
        async with db.write() as tx:
            await force.resume(tx, "Kim")

    script.speak, clock.wait = speak, wait
    await Rhythm(nova, cycles=1).run()
    assert await count(db, "record WHERE kind = 'resume'") == len(await cycles(db)) == 1
    assert not found_in(home, "zqada", "zqsecret")


@pytest.mark.parametrize("running", [True, False])
async def test_an_erasure_waits_for_a_wake_only_while_it_lives(
    home, db, model_server, monkeypatch, running
):
    async def interrupted(*_):
        await ask(db, "terminal:Zqada")
        await carry_out(home, db, running=running)
        raise InterruptedError

    await write(db, "Zqada", "Hello.")
    monkeypatch.setattr(loop_watch, "watch", interrupted)
    home.settings_file.write_text(model_server.toml())
    async with stories.sage(home, db) as sage:
        with pytest.raises(InterruptedError):
            await wake(sage, "operator")
    assert found_in(home, "zqada") and await count(db, "wakes WHERE ending IS NULL")
    await carry_out(home, db, running=running)
    assert not found_in(home, "zqada")
