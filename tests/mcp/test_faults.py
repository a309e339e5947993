"""A server that hangs, dies or floods is a tool error or a broken channel, and is started again."""

import psutil
import pytest

from ajar.features import mcp
from ajar.house.channel import Broken, Ready
from ajar.house.errors import AjarError
from ajar.mcp.channel import ServerChannel
from simulation.loopback_discord.guild import until
from tests.mcp.notes import living, sounding
from tests.residents.living import woken
from tests.residents.mind import use


async def doctor(home):
    try:
        return await mcp.checks(home, home.settings())["mcp notes"]()
    except AjarError as error:
        return f"FAIL {error}"


@pytest.mark.parametrize(
    ("fault", "told"),
    [
        ("hang", "no answer in 2 s"),
        ("die", "exit status 1|connection to it was lost"),
        ("endless line", "more than 4 MB"),
        ("chatter", "flooded"),
    ],
)
async def test_a_fault_in_a_call_is_a_tool_error_and_a_later_call_works(
    home, db, clock, mind, either, fault, told
):
    either.set_up(timeout_seconds=2 if fault == "hang" else 60)
    either.will(on={"tools/call": fault})
    async with living(home, db, mind) as (sage, servers):
        ended = await woken(sage, use("notes_echo", text="a"), use("notes_echo", text="b"), "Oh.")
        assert ended.text == "Oh." and [result.failed for result in mind.results] == [True, True]
        assert any(cause in str(mind.results[0]) for cause in told.split("|"))
        await servers["notes"].connection.close()
        either.will(on={})
        clock.advance(2)
        await woken(sage, use("notes_echo", text="c"))
    assert "You said c" in str(mind.results[0])
    assert [given["text"] for _, given in either.calls] == ["a", "c"]
    assert not any(psutil.pid_exists(start["pid"]) for start in either.heard("start"))


@pytest.mark.parametrize("fault", ["garbage", "errors"])
async def test_a_flood_of_anything_ends_the_program(home, notes, fault):
    notes.will(on={"initialize": fault})
    assert await doctor(home) == "FAIL It flooded the house with output."
    assert not psutil.pid_exists(notes.heard("start")[0]["pid"])


async def test_restarts_come_ever_more_slowly_and_operators_are_told_once(
    home, db, clock, mind, notes
):
    notes.set_up(channel="The club's notes")
    notes.will(on={"resources/list": "die"})
    async with living(home, db, mind) as (_, servers):
        server, started_at = servers["notes"], []
        for second in range(1, 31):
            clock.advance(1)
            await server.watch()
            started_at += [second] * (len(notes.heard("start")) - 1 - len(started_at))
        assert started_at == [2, 6, 14, 30]
        assert await ServerChannel(server).read() == Broken("It stopped, with exit status 1.")
        (alarm,) = await sounding(db)
        assert alarm.startswith("The MCP server notes keeps failing. It stopped")

        notes.will(on={})
        for seconds in (32, 120):
            clock.advance(seconds)
            await server.watch()
        assert isinstance(await ServerChannel(server).read(), Ready)
        assert (await sounding(db), server.connection.failures) == ([], 0)


async def test_a_server_that_dies_between_uses_is_broken_at_once(home, db, mind, notes):
    notes.set_up(channel="The club's notes")
    async with living(home, db, mind) as (_, servers):
        psutil.Process(notes.heard("start")[0]["pid"]).kill()
        await until(lambda: servers["notes"].connection.down)
        assert isinstance(await ServerChannel(servers["notes"]).read(), Broken)


async def test_a_session_that_an_address_has_dropped_is_begun_anew(home, db, clock, mind, notes):
    with notes.on_the_web():
        notes.set_up(channel="The club's notes")
        async with living(home, db, mind) as (_, servers):
            notes.will(on={"resources/list": 404})
            assert "connection to it was lost" in (await servers["notes"].look())[0]
            notes.will(on={})
            clock.advance(2)
            assert await servers["notes"].look() == []
    assert len(notes.heard("initialize")) == 2


async def test_a_call_that_brings_a_server_back_has_its_channel_read_again(
    home, db, clock, mind, notes
):
    notes.set_up(channel="The club's notes")
    notes.will(on={"resources/list": "die"})
    async with living(home, db, mind) as (sage, servers):
        notes.will(on={})
        clock.advance(2)
        await woken(sage, use("notes_echo", text="a"))
        await servers["notes"].watch()
        assert isinstance(await ServerChannel(servers["notes"]).read(), Ready)


@pytest.mark.parametrize(
    ("section", "plan", "told"),
    [
        ({}, {}, "It answers. Sage can use 2 tools of it. Not listed: burn."),
        ({"channel": "x"}, {}, "Its channel opens on 2 items."),
        ({"channel": "x"}, {"resources": None}, "FAIL Its channel cannot be read: “Method not"),
        ({"channel": "x", "tools": [], "ask": []}, {"tools": None}, "opens on 2 items."),
        ({"tools": ["ecko"]}, {}, "FAIL The server has no tool ecko."),
        ({"command": ["no-such-server"]}, {}, "FAIL Its program was not found. Install 'no-such"),
        ({"folder": "nowhere"}, {}, "FAIL It could not be started. [Errno 2]"),
        ({"env": ["UNSET"]}, {}, "FAIL A variable that it needs is not set. Add UNSET"),
        ({"env": ["NOTES_TOKEN"]}, {"on": {"initialize": "die"}}, "log in with [NOTES_TOKEN]"),
    ],
)
async def test_doctor_tries_the_server_and_names_the_cause(home, db, notes, section, plan, told):
    home.secrets_file.write_text("NOTES_TOKEN=zqnotes-token\n")
    notes.set_up(**section)
    notes.will(**plan)
    assert told in await doctor(home)
    assert (notes.calls, await sounding(db)) == ([], [])


async def test_doctor_tells_a_refused_key_from_a_wrong_address_and_a_closed_one(home, notes):
    with notes.on_the_web():
        notes.set_up()
        for status, told in ((401, "(HTTP 401). If it needs a key"), (404, "as an MCP server")):
            notes.will(on={"server/discover": status, "initialize": status})
            assert told in await doctor(home)
    assert (await doctor(home)).startswith("FAIL It cannot be reached.")
