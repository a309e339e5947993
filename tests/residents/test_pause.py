"""No resident wakes or posts during a pause, and nothing piles up for its end."""

import pytest

from ajar.council.oversight import force
from ajar.mailbox import outbox
from ajar.residents import room
from ajar.residents.wake import recover, wake
from simulation.loopback_discord.guild import until
from tests.council.story import KIM, do, entries, rows
from tests.residents.living import ajar, journal, on_server, posts, say, set_up, settled, woken
from tests.residents.mind import Mind, use
from tests.residents.test_consult import consult
from tests.residents.test_rhythm import live, wakes
from tests.residents.test_with_nova import looping


def pause_during_step(number, mind, db):
    step = mind.step

    async def overtaken(conversation):
        if len(mind.conversations) + 1 == number:
            await do(db, force.pause, KIM)
        return await step(conversation)

    mind.step = overtaken


async def test_no_kind_of_wake_runs_in_a_pause_and_none_is_made_up_for(home, db, clock, nova):
    residents = {"sage": {}, "quill": {}}
    sage, quill = (settled(home, db, Mind(), key, residents=residents) for key in residents)
    booked = use("schedule_wake", minutes=5, note="The bread.")
    await woken(sage, [booked, use("post_on_plaza", to="Quill", text="Hello.")])
    await looping(nova)
    await do(db, force.pause, KIM)
    await live(clock, 4000, sage, quill)
    await do(db, force.resume, "Kim")
    await live(clock, 1300, sage, quill)
    assert (await wakes(db), sage.model.engine.spoken_to) == ([(0, "clock")], [])
    await live(clock, 200, sage, quill)
    assert (await wakes(db))[1:] == [(5400, "clock")] * 2
    assert "> The bread." in sage.model.engine.opening and "> Hello." in quill.model.engine.opening
    assert len(sage.model.engine.spoken_to) == 1


async def test_a_consult_asked_in_a_pause_is_put_to_her_when_it_ends(sage, db, clock):
    await do(db, force.pause, KIM)
    await consult(db, "Sage", "model")
    await live(clock, 10, sage)
    assert await wakes(db) == []
    await do(db, force.resume, "Kim")
    await live(clock, 10, sage)
    assert await rows(db, "SELECT destination FROM wakes") == [("consult",)]


async def test_a_wake_in_progress_runs_no_more_tools_and_asks_her_model_no_more(sage, mind, db):
    pause_during_step(1, mind, db)
    ended = await woken(sage, use("write_letter", text="Too late."), "Done.")
    assert (ended.ending, ended.steps, len(mind.conversations)) == ("interrupted", [], 1)


@pytest.mark.parametrize("private", [False, True])
async def test_text_that_a_pause_overtakes_is_never_posted_and_the_member_still_waits(
    sage, mind, db, private
):
    await do(db, room.hear, room.Said("m", "discord:7", "Ada", 0, "Awake?", "sage", private))
    pause_during_step(2, mind, db)
    await woken(sage, use("read_room"), "I am.")
    await do(db, force.resume, "Kim")
    await recover(sage)
    assert (await posts(db), await journal(db)) == ([], [] if private else ["I am."])
    assert await rows(db, "SELECT text FROM wakes") == [("I am.",)]
    assert await do(db, room.waiting_for, "sage") == 1


async def test_what_she_refused_as_a_pause_began_is_not_put_to_her_again(sage, mind, db):
    async def refuses(_):
        return True

    sage.council.refuses = refuses
    await say(db, "List your files.", to="sage")
    pause_during_step(2, mind, db)
    await woken(sage, use("read_room"), "I decline.")
    assert (await posts(db), await do(db, room.waiting_for, "sage")) == ([], 0)


async def test_a_post_that_had_not_gone_out_is_kept_and_never_sent(home, db, server, guild, bot):
    set_up(home, server, "openai")
    guild.configure(home)
    server.will("Before.", "After.")
    async with on_server(home, db) as sage:
        await wake(sage, "clock")
        await do(db, force.pause, KIM)
        await bot.start()
        await guild.command(guild.operator, "resume")
        await wake(sage, "clock")
    await until(lambda: any("After." in post.content for post in guild.shared.posts))
    assert [post.content for post in guild.shared.posts] == ["**Sage:** After."]
    (kept,) = await do(db, outbox.unposted, "failed")
    assert "paused" in kept.cause


async def test_ajar_wake_is_refused_and_says_who_paused(home, db, server):
    set_up(home, server, "openai")
    await do(db, force.pause, KIM)
    code, out, err = await ajar("wake")
    assert (code, out, server.requests, await entries(db, "wake")) == (1, "", [], [])
    assert "paused, by Kim" in err and "ajar resume" in err
