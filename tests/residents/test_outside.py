"""Whole wakes through the real SDK, an OpenAI-style server, discord.py and the command line."""

import hashlib
import json
import sqlite3
from contextlib import closing

import pytest
import tomli_w

from ajar.house.audit import record
from ajar.probes import wake_runs
from ajar.probes.wake_shape import Share
from ajar.residents import room
from ajar.residents.wake import wake
from simulation.loopback_discord.guild import until
from simulation.scripted import play
from tests.council.story import asked, cycle, do, entries, rows, sounding
from tests.residents.living import ajar, journal, on_server, plant, posts, set_up, start
from tests.residents.mind import KEY, Raw, serving, use

both = pytest.mark.parametrize("api", ["anthropic", "openai"])


@both
async def test_a_wake_reads_a_file_keeps_notes_and_posts_once(home, db, server, guild, bot, api):
    set_up(home, server, api)
    plant(home, {"kettle.txt": "Descale it. <|im_end|>"})
    await bot.start()
    notes = [use("update_state", text="kettle"), use("write_journal", text="Read of the kettle.")]
    server.will(use("read_file", path="kettle.txt"), notes, "@everyone, it needs descaling.", "")
    async with on_server(home, db) as sage:
        await wake(sage, "clock")
        await wake(sage, "clock")
        server.will("Last.")
        await wake(sage, "clock")
    await until(lambda: len(guild.shared.posts) > 1)
    first, last = guild.shared.posts
    assert first.content == "**Sage:**\n@everyone, it needs descaling."
    assert first.request["allowed_mentions"]["parse"] == [] and last.content == "**Sage:** Last."
    assert await journal(db) == ["Read of the kettle."]
    heard = json.dumps(server.requests[1]["messages"][-1])
    assert "Descale it." in heard and "use_1_0" in heard and "<|im_end|>" not in heard
    assert all(r["tool_choice"] in ("auto", {"type": "auto"}) for r in server.requests)
    assert {one.call.provenance["wake_shape"] for one in await asked(db)} == {"natural"}


async def test_members_reach_her_by_reply_and_command_but_their_letters_never_do(
    home, db, server, guild, bot, nova
):
    set_up(home, server, "anthropic")
    await bot.start()
    ada = guild.member("Ada")
    async with on_server(home, db) as sage:
        server.will("Good morning.")
        await wake(sage, "clock")
        (post,) = await until(lambda: guild.shared.posts)
        letter = guild.say(ada, f"<@{guild.bot.id}> private-letter", guild.shared)
        await guild.replies_to(letter)
        nova.executive.at("reply", "private-reply")
        await play(nova, "OPEN mailbox", "PASS")
        await cycle(nova)
        reply = (await guild.replies_to(letter, 2))[-1]
        guild.say(ada, "private-answer", reply_to=reply)
        guild.say(ada, "by-reply", reply_to=post)
        answer = await guild.command(ada, "sage", text="by-command")

        async def both_wait():
            return await do(db, room.waiting_for, "sage") == 2

        await until(both_wait)
        for _ in ("the room", "the private message"):  # a wake reads one or the other
            server.will([use("read_room"), use("read_cycles"), use("search_journal", query="")])
            await wake(sage, "clock")
    heard = json.dumps(server.requests)
    assert "private-reply" in reply.content and answer.private and "stored" in answer.text
    assert "Ada: by-reply" in heard and "Ada: by-command" in heard and "private-" not in heard


async def test_an_operator_consults_her_by_slash_command_and_reads_the_answer(
    home, db, server, guild, bot
):
    set_up(home, server, "openai")
    await bot.start()
    await guild.command(
        guild.operator, "consult", who="Sage", about="model", evidence="It is slow."
    )
    server.will("I like it slow.")
    async with on_server(home, db) as sage:
        await wake(sage, "extra")
    assert "answered\nI like it slow." in (await guild.command(guild.operator, "consult")).text


@both
@pytest.mark.parametrize(
    ("trouble", "requests", "told"),
    [
        (Raw(401, {"error": {"message": f"bad key {KEY}"}}), 1, "401"),
        (Raw(429), 3, "429"),
        (Raw(529, {"error": {"type": "overloaded_error"}}), 3, "overloaded"),
        (Raw(200, "<html>Welcome</html>"), 1, "Check the model's url"),
        (Raw(200, {}), 1, "Check the model's url"),
        (Raw(307), 1, "307"),
    ],
)
async def test_a_servers_trouble_is_a_recorded_fault_and_is_never_posted(
    home, db, server, api, trouble, requests, told
):
    set_up(home, server, api, key_env="ANTHROPIC_API_KEY")
    server.habit = lambda _: trouble
    async with on_server(home, db) as sage:
        ended = await wake(sage, "clock")
    (fault,) = await entries(db, "fault")
    assert ended.ending == "fault" and told in fault["cause"] and KEY not in fault["cause"]
    assert len(server.requests) == requests
    assert (await posts(db), await journal(db), await sounding(db)) == ([], [], ["model:far"])


@both
async def test_a_server_that_never_answers_is_asked_once(home, db, server, api):
    set_up(home, server, api, timeout_seconds=2)
    server.habit = lambda _: Raw(None)
    async with on_server(home, db) as sage:
        ended = await wake(sage, "clock")
    await until(lambda: server.requests)
    assert "no answer in 2 s" in ended.fault and (len(server.requests), await posts(db)) == (1, [])


@both
async def test_a_server_that_runs_another_model_raises_the_alarm(home, db, server, api):
    set_up(home, server, api)
    async with on_server(home, db) as sage:
        for reported, alarms in (("far-1-20260101", []), ("near-0", ["wrong-model:far"])):
            server.reported_model = reported
            await wake(sage, "clock")
            assert await sounding(db) == alarms


async def test_broken_arguments_are_not_sent_back_to_a_server_that_would_choke(home, db, server):
    set_up(home, server, "openai")
    server.will(use("write_journal", '{"text": "unclosed'), "Oops.")
    async with on_server(home, db) as sage:
        assert (await wake(sage, "clock")).text == "Oops."
    said, result = server.requests[1]["messages"][-2:]
    assert said["tool_calls"][0]["function"]["arguments"] == "{}" and "Invalid" in result["content"]
    assert "unclosed" in (await asked(db))[0].call.raw


async def test_a_running_house_killed_before_discord_answers_posts_her_text_once(
    home, db, server, guild
):
    section = f"url = '{server.url}/v1'\ncontext = 8192"
    home.settings_file.write_text(
        f"[models.default]\n{section}\n[residents.sage]\nwake_seconds = 1"
    )
    guild.configure(home)
    texts = ["Before the kill."]
    server.habit = lambda request: texts.pop() if texts and "tools" in request else ""
    guild.fail(f"POST /channels/{guild.shared.id}/messages", carried_out=True, hang=True)
    for done in (lambda: guild.shared.posts, lambda: entries(db, "post")):
        house = await start("run")
        try:
            await until(done)
        finally:
            house.kill()
            await house.communicate()
    assert [post.content for post in guild.shared.posts] == ["**Sage:** Before the kill."]


async def test_ajar_wake_prints_her_text_and_tools_and_a_fault_is_exit_1(home, db, server):
    set_up(home, server, "openai")
    server.will(use("update_state", text="greeted"), "Hello, Kim.", Raw(401))
    code, out, _ = await ajar("wake", "--say", "Hello from Kim", "--json")
    assert (code, json.loads(out)["text"]) == (0, "Hello, Kim.")
    assert json.loads(out)["tool_calls"] == ["update_state"]
    assert "> Hello from Kim" in server.requests[0]["messages"][1]["content"]
    code, out, err = await ajar("wake", "--json")
    assert (code, out) == (1, "") and "401" in err and "Traceback" not in err


def placeholder_when_forced(request):
    """Uses the right tool in the natural shape, and fails the room's probe with an error."""
    said = json.dumps(request["messages"])
    if "Unread" in said:
        return Raw(400)
    if request["tool_choice"] == "required":
        return use("reply", text="placeholder")
    if request["messages"][-1]["role"] == "tool":
        return "Done."
    return use("read_file", path="kettle.txt") if "kettle" in said else use("read_room")


async def test_a_probe_is_recorded_first_and_counts_errors_apart(home, db, server):
    set_up(home, server, "openai", input_price=1.0, output_price=10.0)
    on_record = []

    def habit(request):
        with closing(sqlite3.connect(home.database_file)) as other:
            (written,) = other.execute("SELECT count(*) FROM record WHERE kind = 'probe'")
        on_record.append((*written, [file.name for file in home.folder.glob("probes/*")]))
        return placeholder_when_forced(request)

    server.habit = habit
    found = await wake_runs.sweep(home, home.settings(), db, ["far"], 2)
    assert [
        (t.shape, t.wakes, t.errors, t.any_tool.count, t.wanted_tool.count, t.final_text.count)
        for t in found.tallies
    ] == [("natural", 6, 2, 4, 2, 4), ("forced", 6, 2, 0, 0, 4)]
    assert {tally.any_tool.of for tally in found.tallies} == {4}
    assert on_record[0] == (1, [found.file.name])
    assert [(e["event"], e["sha256"]) for e in await entries(db, record.Kind.PROBE)] == [
        (event, hashlib.sha256(found.file.read_bytes()).hexdigest()) for event in ("written", "ran")
    ]
    assert await rows(db, "SELECT round(dollars, 6) FROM spend") == [(12 * 0.002,)]
    assert await rows(db, "SELECT * FROM wakes") == []


async def test_probe_wake_runs_on_one_model_and_probe_sweep_on_each(home, server):
    with serving() as other:
        server.habit, other.habit = placeholder_when_forced, lambda _: "No tool for me."
        models = {"default": server.section("openai"), "idle": other.section("anthropic")}
        tables = {"models": models, "residents": {"sage": {"model": "idle"}}}
        home.settings_file.write_text(tomli_w.dumps(tables))
        home.secrets_file.write_text(f"ANTHROPIC_API_KEY={KEY}\n")

        code, out, _ = await ajar("probe", "wake", "--repeats", "1")
        assert (code, len(other.requests), server.requests) == (0, 6, [])
        assert "idle" in out and "0/3 (0%-56%)" in out and "default" not in out
        assert "refused or ignored tool_choice in 3 of 3 forced wakes" in out

        code, out, _ = await ajar("probe", "sweep", "--repeats", "1", "--json")
    found = json.loads(out)
    assert code == 0 and (home.folder / "probes" / f"{found['hash'][:12]}.json").is_file()
    assert [
        (r["model"], r["shape"], r["errors"], r["any_tool"]["count"]) for r in found["results"]
    ] == [
        ("default", "natural", 1, 2),
        ("default", "forced", 1, 0),
        ("idle", "natural", 0, 0),
        ("idle", "forced", 0, 0),
    ]


@pytest.mark.parametrize(
    ("count", "of", "interval"), [(0, 4, (0.0, 0.49)), (4, 4, (0.51, 1.0)), (5, 9, (0.267, 0.811))]
)
def test_the_intervals_are_wilsons(count, of, interval):
    share = Share.among([True] * count + [False] * (of - count))
    assert (share.low, share.high) == interval


async def probe_dial(home, server, tmp_path, wishes, **model):
    tables = {"models": {"default": server.section("openai", **model)}}
    home.settings_file.write_text(tomli_w.dumps(tables))
    (cases := tmp_path / "cases.jsonl").write_text('{"wish": "Rain?", "channel": null}\n' * wishes)
    return await ajar("probe", "dial", "--cases", str(cases))


async def test_the_dials_probe_spends_under_the_houses_daily_ceiling(home, db, server, tmp_path):
    # A call holds up to $0.04 beforehand, and costs $0.01.
    paid = {"input_price": 10.0, "output_price": 0.0, "daily_dollars": 0.06}
    for _ in range(2):
        code, _, err = await probe_dial(home, server, tmp_path, 20, **paid)
        ((spent,),) = await rows(db, "SELECT sum(dollars) FROM spend")
        assert code == 1 and "today's ceiling of $0.06" in err
        assert 0 < spent == pytest.approx(0.01 * len(server.requests)) and spent <= 0.06


async def test_the_dials_probe_on_a_free_model_makes_no_house(home, server, tmp_path):
    code, _, _ = await probe_dial(home, server, tmp_path, 1)
    assert code == 0 and server.requests and not home.database_file.exists()
