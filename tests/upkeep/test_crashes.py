import itertools
import resource
import shutil
import signal
import sqlite3
import sys
from contextlib import closing, contextmanager

import pytest

from ajar.council.rhythm import end_the_unended
from ajar.house.audit.verify import verify
from ajar.house.database import Database
from ajar.house.home import Home
from ajar.mailbox import envelope, outbox
from ajar.mailbox.letter import Address
from ajar.residents import room
from ajar.residents.wake import recover
from ajar.upkeep.forgetting import carry_out
from benchmarks.soak import soak
from simulation import stories
from simulation.gossip import brisk
from simulation.invariants import check_posted_once, check_whole
from simulation.lives import living, tidy_up, whole_house
from simulation.loopback_discord.guild import until
from simulation.scripted import Script, make_nova, play, write


async def killed_at_each_commit(story, home):
    """Copies of `home`, in each of which `story` was killed one commit later than in the last."""
    for commit in itertools.count(1):
        copy = Home(shutil.copytree(home.folder, home.folder.with_name(f"killed-{commit}")))
        with living(story, copy, dies_at_commit=commit) as life:
            await until(lambda: life.over)
        if life.process.exitcode == 0:
            assert commit > 2
            return
        assert life.process.exitcode == -signal.SIGKILL, life.log
        yield copy


async def test_a_kill_at_any_commit_of_her_turns_and_cycle_loses_and_doubles_nothing(home):
    async with Database.open(home.database_file) as db:
        await write(db, "Ada", "One.", address=Address("discord", "1", "2"))
        await write(db, "Bob", "Two.", address=Address("discord", "1", "3"))
    async for copy in killed_at_each_commit(stories.council, home):
        async with Database.open(copy.database_file, hers=True) as db:
            nova = make_nova(db, copy, Script())
            await end_the_unended(nova)
            async with db.read() as tx:
                waiting = await envelope.waiting_count(tx)
            await play(nova, *["OPEN mailbox"] * bool(waiting), "PASS")
            await check_whole(db)
            async with db.read() as tx:
                posts = await outbox.unposted(tx, "queued")
            assert sorted(p.key for p in posts if p.purpose == "reply") == ["reply:1", "reply:2"]


async def test_a_kill_at_any_commit_of_a_wake_loses_no_message_and_posts_once(home, gossip):
    home.settings_file.write_text(f"{gossip.toml()}[discord]\nshared_channel_id = 1\n")
    async with Database.open(home.database_file) as db, db.write() as tx:
        await room.hear(tx, room.Said("1", "discord:1", "Ada", tx.now, "zqhello", "sage"))
    async for copy in killed_at_each_commit(stories.resident, home):
        async with Database.open(copy.database_file) as db, stories.sage(copy, db) as sage:
            await recover(sage)
            await check_whole(db)
            async with db.read() as tx:
                posts = await outbox.unposted(tx, "queued")
                assert len(posts) + await room.waiting_for(tx, "sage") == 1


async def test_a_kill_at_any_commit_of_the_bot_stores_and_posts_once(home, db, guild, bot):
    await bot.start()
    await until(lambda: stories.count(db, "discord_bookmark"))
    await bot.stop()
    for commit in itertools.count(1):
        letter = guild.say(guild.member(f"Member{commit}"), "Hello.", guild.letters)
        async with db.write() as tx:
            address = Address("discord", str(guild.letters.id), str(letter.id))
            await outbox.queue(tx, f"long:{commit}", "reply", "Nova", address, "Word. " * 400)

        async def done(letter=letter):
            return letter.reactions and not await stories.count(db, "posts WHERE state = 'queued'")

        async def done_or_dead():
            return await done() or life.over

        with living(stories.bot, home, dies_at_commit=commit) as life:
            await until(done_or_dead)
            survived = not life.over
        guild.pass_time(600)
        await bot.start()
        await until(done)
        await bot.stop()
        assert await stories.count(db, "letters") == commit
        await check_posted_once(db, guild)
        if survived:
            break
    assert commit > 6


async def test_an_erasure_that_is_killed_at_any_commit_is_finished_later(home, script):
    async with Database.open(home.database_file, hers=True) as db:
        await write(db, "Zqada", "zqsecret")
        await play(make_nova(db, home, script), "OPEN mailbox", "PASS")
    async for copy in killed_at_each_commit(stories.erasure, home):
        async with Database.open(copy.database_file) as db:
            await carry_out(copy, db, running=False)
            assert not stories.found_in(copy, "zqada", "zqsecret")
            async with db.read() as tx:
                await verify(tx)


async def test_random_kills_under_traffic_and_faults_lose_and_double_nothing(home, guild, gossip):
    happened = await soak(home, guild, gossip, kills=10, seed=7)
    assert happened["letters"] and happened["messages posted"]


@contextmanager
def full_disk(home, life):
    """The system refuses the process every write to a file."""
    limits = resource.prlimit(life.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(life.process.pid, resource.RLIMIT_FSIZE, (0, limits[1]))
    yield
    resource.prlimit(life.process.pid, resource.RLIMIT_FSIZE, limits)


@contextmanager
def locked_database(home, life):
    with closing(sqlite3.connect(home.database_file, timeout=60)) as other:
        other.execute("BEGIN IMMEDIATE")
        yield


@pytest.mark.skipif(sys.platform != "linux", reason="prlimit")
@pytest.mark.parametrize(
    ("trouble", "told"), [(full_disk, "The disk is full"), (locked_database, "database locked")]
)
async def test_the_house_outlasts_its_storage_failing_and_says_so(
    home, db, guild, gossip, trouble, told
):
    home.settings_file.write_text(brisk(gossip))
    guild.configure(home)
    ada = guild.member("Ada")
    with living(whole_house, home) as life:
        await until(lambda: stories.count(db, "discord_bookmark"))
        await until(lambda: stories.count(db, "turns"))
        with trouble(home, life):
            letter = guild.say(ada, "zqhello", guild.letters)
            await until(lambda: life.over or "Nova failed, and is tried again" in life.log)
            assert told in life.log and not letter.reactions
        await until(lambda: life.over or any("zqhello" in p.content for p in guild.letters.posts))
        assert not life.over and "Traceback" not in life.log, life.log
    with living(tidy_up, home) as life:
        await until(lambda: life.over)
    await check_whole(db)
    await check_posted_once(db, guild)
