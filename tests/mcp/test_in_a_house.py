"""Servers in a whole house: on Nova's guide, in what the house says of itself, and from PyPI."""

import asyncio
import socket
import subprocess

import psutil
import pytest

import ajar
from ajar.features import mcp
from ajar.house.channel import Broken
from ajar.mcp import approvals, channel
from simulation.scripted import stored_prompts
from tests.mcp.notes import configure, living, waiting
from tests.pages.houses import Read, pages_of
from tests.residents.living import woken
from tests.residents.mind import use


@pytest.fixture
def run(home, model_server, notes, monkeypatch):
    home.settings_file.write_text(model_server.toml())
    monkeypatch.setattr(channel, "START_SECONDS", 60)
    monkeypatch.setattr("ajar.council.turn.guide.READ_SECONDS", 60)

    async def run(turns):
        async with ajar.open_house(home.folder) as house:
            await house.run(turns=turns, wait=False)
            return (await house.audit("start"))[0]

    return run


async def test_its_resources_are_a_line_on_her_guide_and_nothing_of_hers_is_sent(
    db, notes, script, run
):
    notes.set_up(channel="The club's notes")
    script.says("I wonder about zqcomets.", when="The second begins with")
    script.will("OPEN notes")
    start = await run(2)
    closed, opened = [(await stored_prompts(db, turn))[0][1] for turn in (1, 2)]
    assert "notes (The club's notes): “Comet night; Dues”" in closed and "quarry" not in closed
    assert "> Comet night\n> Friday, at the quarry." in opened and "zqcomets" in opened
    assert "zq" not in str([one for one in notes.heard() if one["method"] != "start"])
    assert set(start["channels"]) - set(mcp.TAKEN.split()) == {"notes"}
    assert not psutil.pid_exists(notes.heard("start")[0]["pid"])


async def test_one_tool_with_fixed_arguments_is_a_channel_until_it_changes(home, db, mind, notes):
    given = {"channel_tool": "echo", "channel_arguments": {"text": "rain"}}
    notes.set_up(channel="The club's notes", tools=[], **given)
    async with living(home, db, mind) as (_, servers):
        line = channel.ServerChannel(servers["notes"])
        assert [item.text for item in (await line.read()).items] == ["You said rain"]
        notes.changes("echo", description="Now it burns.")
        await servers["notes"].look()
        assert isinstance(await line.read(), Broken)
    assert notes.calls == [("echo", {"text": "rain"})]


async def test_of_many_resources_a_few_are_read_and_the_rest_are_counted(home, db, mind, notes):
    notes.set_up(channel="The club's notes")
    notes.will(resources={f"note {n}": "text" for n in range(1000)})
    async with living(home, db, mind) as (_, servers):
        assert servers["notes"].contents.items[-1].text == "(970 more are not shown.)"
    assert len(notes.heard("resources/read")) == 30


async def test_her_turns_go_on_while_a_server_hangs(db, notes, run, monkeypatch):
    monkeypatch.setattr(channel, "START_SECONDS", 0)
    notes.set_up(channel="The club's notes", timeout_seconds=600)
    notes.will(on={"initialize": "hang"})
    async with asyncio.timeout(100):  # it hangs for longer
        await run(3)
    assert "notes: empty. No reading yet." in (await stored_prompts(db, 3))[0][1]


async def test_privacy_and_the_public_wiring_say_what_can_leave(home, db, notes, run, guild, bot):
    notes.set_up(channel="The club's notes", arguments={"shelf": "zqshelf"})
    start = await run(0)
    page = (await pages_of(db, home))["wiring.html"]
    assert (
        "notes An MCP server, which the house starts on its own machine. Sage can call echo. "
        "Sage can ask an operator to approve a call of pin. It is a channel on Nova's guide"
    ) in Read(page).text
    assert not any(private in f"{page}{start}" for private in ("zq", str(notes.folder)))
    await bot.start()
    told = (await guild.command(guild.member("Ada"), "privacy")).text
    assert "Sage can send text to the tools of `notes`, a program on the house's machine." in told


async def test_mcp_server_time_and_mcp_server_git_work(home, db, mind, tmp_path):
    def git(*arguments):
        return subprocess.check_output(["git", "-C", tmp_path / "club", *arguments], text=True)

    (club := tmp_path / "club").mkdir()
    git("init", "-q")
    git(
        "-c",
        "user.name=O",
        "-c",
        "user.email=o@example.org",
        "commit",
        "--allow-empty",
        "-m",
        "Found the club",
    )
    (club / "notes.md").write_text("Friday")
    git("add", ".")
    shared = {"residents": ["sage"], "timeout_seconds": 120}
    clock = {"command": ["mcp-server-time"], "tools": ["convert_time"]}
    notes = {
        "command": ["mcp-server-git", "--repository", str(club)],
        "arguments": {"repo_path": str(club)},
        "tools": ["git_log"],
        "ask": ["git_commit"],
        "channel": "The club's notes",
        "channel_tool": "git_log",
    }
    configure(home, mcp={"clock": clock | shared, "notes": notes | shared})
    zones = {"source_timezone": "UTC", "target_timezone": "Asia/Tokyo"}
    async with living(home, db, mind) as (sage, servers):
        converts = [use("clock_convert_time", time=time, **zones) for time in ("12:00", "noon")]
        await woken(
            sage, [*converts, use("notes_git_log"), use("notes_git_commit", message="Hers")]
        )
        assert "Found the club" in servers["notes"].contents.items[0].text
    assert [result.failed for result in mind.results] == [False, True, False, False]
    assert "T21:00:00+09:00" in str(mind.results[0]) and "Found the club" in str(mind.results[2])
    assert "Hers" not in git("log")
    await approvals.approve(home, db, (await waiting(db))[0].id, "Olive")
    assert git("log", "--format=%s") == "Hers\nFound the club\n"


async def test_the_sdks_own_server_works_over_streamable_http(home, db, mind):
    import uvicorn
    from mcp.server import MCPServer

    server = MCPServer("tides", log_level="WARNING")
    server.tool("height", description="The tide.")(lambda: "2 metres")
    server.resource("tides://today", name="Today")(lambda: "High water at six.")
    web = uvicorn.Server(uvicorn.Config(server.streamable_http_app(), log_config=None))
    with socket.create_server(("127.0.0.1", 0)) as listening:
        url = f"http://127.0.0.1:{listening.getsockname()[1]}/mcp"
        section = {"url": url, "residents": ["sage"], "tools": ["height"], "channel": "the sea"}
        configure(home, mcp={"tides": section})
        serving = asyncio.create_task(web.serve([listening]))
        try:
            async with living(home, db, mind) as (sage, servers):
                await woken(sage, use("tides_height"))
        finally:
            web.should_exit = True
            await serving
    assert "> 2 metres" in str(mind.results[0])
    assert servers["tides"].contents.items[0].text == "Today\nHigh water at six."
