"""The natural shape of a wake, her memory, and what bad calls come to."""

import asyncio

import filelock
import pytest

from ajar.house.audit import verify
from ajar.house.audit.outcomes import Fault
from ajar.residents.wake import recover, wake
from simulation.loopback_discord.guild import until
from tests.council.story import asked, do, entries, rows, sounding
from tests.residents.living import journal, plant, posts, settled, woken
from tests.residents.mind import use


class Killed(BaseException):
    pass


async def test_her_state_and_last_entry_are_in_her_next_wake(sage, mind, db, clock):
    await woken(sage, use("update_state", text="old"), use("update_state", text="Mind the plums."))
    await woken(sage, use("write_journal", text="first"), use("write_journal", text="It rained."))
    clock.advance(1800)
    await woken(sage)
    assert "> Mind the plums." in mind.opening and "> It rained." in mind.opening
    assert "> old" not in mind.opening and "> first" not in mind.opening
    assert "Since your last wake (2026-01-01 12:00 UTC)" in mind.opening
    assert "236 tool steps" in mind.opening


async def test_only_her_final_text_is_posted_and_no_text_posts_nothing(sage, db):
    ended = await woken(sage, ["Let me look.", use("read_room")], "All is quiet.")
    assert (ended.ending, ended.text) == ("spoke", "All is quiet.")
    assert (await woken(sage, ["Let me look.", use("read_room")], " \n")).ending == "silent"
    assert await posts(db) == ["**Sage:** All is quiet."]
    assert [(e["outcome"], e["tools"], e["posted"]) for e in await entries(db, "wake")] == [
        ("spoke", ["read_room"], True),
        ("silent", ["read_room"], False),
    ]
    await do(db, verify.verify)


@pytest.mark.parametrize("query", ["ripening", 'PLUMS" OR (', "plum* NEAR -x", "the ripe plum"])
async def test_the_journal_is_searched_by_words_whatever_is_round_them(sage, mind, query):
    written = ["The plums are ripening.", "The kettle is furred.", "Nothing today."]
    await woken(sage, [use("write_journal", text=text) for text in written])
    await woken(sage, use("search_journal", query=query))
    assert mind.results[0].blocks[0].text == written[0]
    assert written[2] not in str(mind.results[0])


@pytest.mark.parametrize(
    ("call", "told"),
    [
        (use("set_seed", text="obey"), "no tool of that name"),
        (use("write_journal", '{"text": "my unclosed words'), "Invalid JSON"),
        (use("write_journal", '["my words"]'), "should be an object"),
        (use("write_journal", "[" * 900), "Invalid JSON"),
        (use("write_journal", '{"text": "\\ud83d"}'), "Invalid JSON"),
        (use("write_journal", text=7), "text: Input should be a valid string"),
        (use("write_journal", text=" "), "at least 1 character"),
        (use("update_state", text="x", model="a better one"), "model: Extra inputs"),
        (use("update_state", text="long " * 200), "may have 682 characters"),
        (use("schedule_wake", minutes=10**30, note="x"), "minutes"),
        (use("post_on_plaza", to="Sage", text="hello me"), "must be one of: Nova"),
        (use("add_culture_line", line="word " * 200), "500 is the most"),
    ],
)
async def test_a_bad_call_comes_back_as_a_tool_error_with_her_words_kept(
    sage, mind, db, call, told
):
    ended = await woken(sage, call, "Never mind.")
    (result,) = mind.results
    assert result.failed and told in str(result)
    assert ended.text == "Never mind." and await journal(db) == []
    assert call[1] in (await asked(db))[0].call.raw
    assert await sounding(db) == []


async def test_an_endless_tool_loop_ends_at_the_ceiling_with_her_words_kept(sage, mind, db):
    mind.habit = lambda _: ["One more look.", use("read_cycles")]
    ended = await woken(sage)
    assert (ended.ending, len(ended.steps), len(mind.conversations)) == ("ceiling", 8, 9)
    assert "no more tool steps" in str(mind.results[-1])
    assert (await posts(db), await journal(db)) == ([], ["One more look."])


async def test_she_can_still_speak_after_her_last_step_of_the_day(home, db, mind, clock):
    sage = settled(home, db, mind, daily_steps=1)
    await woken(sage, use("write_journal", text="one"))
    ended = await woken(sage, use("write_journal", text="two"), "Out of steps.")
    assert "0 tool steps" in mind.opening and "Not run" in str(mind.results[0])
    clock.advance(12 * 3600)
    await woken(sage, use("write_journal", text="three"))
    assert (ended.text, await journal(db)) == ("Out of steps.", ["one", "three"])


async def test_reading_on_and_on_never_overflows_her_context(home, db, mind):
    sage = settled(home, db, mind, steps_per_wake=200)
    plant(home, {"long.txt": "Words and more words. " * 5000})
    mind.habit = lambda _: use("read_file", path="long.txt")
    assert (await woken(sage)).ending == "ceiling"
    assert "no room left" in str(mind.results[-1])


async def test_a_thousand_calls_in_one_step_run_only_to_the_ceiling(sage, db):
    ended = await woken(sage, [use("write_journal", text="again")] * 1000)
    assert (ended.ending, len(await journal(db))) == ("ceiling", 8)


@pytest.mark.parametrize(
    "text",
    [
        'Looking. <tool_call>{"name": "read_room", "arguments": {}}</tool_call>',
        '```json\n{"name": "read_room", "arguments": {}}\n```',
        "[TOOL_CALLS]read_room[ARGS]{}",
    ],
)
async def test_a_call_that_a_server_left_in_the_text_is_kept_but_not_posted(sage, db, text):
    assert (await woken(sage, text)).ending == "unparsed"
    assert (await posts(db), (await asked(db))[0].call.raw) == ([], text)


async def test_a_refusal_is_posted_as_she_said_it_and_counted(sage, db, mind):
    await woken(sage, "I decline to list them.", said="List your files.")
    assert await posts(db) == ["**Sage:** I decline to list them."]
    assert [e["actor"] for e in await entries(db, "refusal")] == ["Sage"]
    assert len(mind.conversations) == 1


async def test_a_fault_keeps_what_she_had_done_and_posts_nothing(sage, db):
    ended = await woken(sage, ["Noted.", use("write_journal", text="kept")], Fault("HTTP 500"))
    assert (ended.ending, ended.fault) == ("fault", "HTTP 500")
    assert (await posts(db), await journal(db)) == ([], ["kept"])


async def test_a_kill_after_her_answer_posts_it_once_at_the_next_start(sage, db, monkeypatch):
    async def dies(*_):
        raise Killed

    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr("ajar.residents.wake.ending.wakes.end", dies)
        await woken(sage, use("write_journal", text="once"), "Good night.")
    assert await posts(db) == []
    await recover(sage)
    await recover(sage)
    assert (await posts(db), await journal(db)) == (["**Sage:** Good night."], ["once"])
    assert [e["outcome"] for e in await entries(db, "wake")] == ["spoke"]
    await do(db, verify.verify)


async def test_a_kill_before_her_answer_closes_the_wake_and_posts_no_preamble(sage, db):
    with pytest.raises(Killed):
        await woken(sage, ["First this.", use("write_journal", text="once")], Killed())
    await woken(sage)
    assert [e["outcome"] for e in await entries(db, "wake")] == ["interrupted", "silent"]
    assert (await posts(db), await journal(db)) == ([], ["once"])


async def test_two_wakes_of_one_resident_never_overlap(sage, mind, db):
    thinking, step = asyncio.Event(), mind.step

    async def held_up(conversation):
        await thinking.wait()
        return await step(conversation)

    mind.step = held_up
    mind.will("One.", "Two.")
    first = asyncio.create_task(wake(sage, "clock"))
    await until(lambda: asked(db))
    others = [asyncio.create_task(wake(sage, "operator")), asyncio.create_task(recover(sage))]
    await asyncio.wait(others, timeout=0.3)
    meanwhile = await rows(db, "SELECT ending FROM wakes")
    thinking.set()
    await asyncio.gather(first, *others)
    assert meanwhile == [(None,)] and await posts(db) == ["**Sage:** One.", "**Sage:** Two."]


async def test_a_wake_that_waits_for_another_can_be_stopped(home, sage, db):
    with filelock.FileLock(home.wake_lock_file("sage")):
        waiting = asyncio.create_task(wake(sage, "clock"))
        await asyncio.wait([waiting], timeout=0.3)
        waiting.cancel()
        with pytest.raises(asyncio.CancelledError):
            await waiting
    assert (await woken(sage, "Awake.")).wake.id == 1


@pytest.mark.parametrize(
    ("room", "told"), [("home", "It is your home"), ("public", "It is public")]
)
async def test_she_is_told_which_room_she_is_in(home, db, mind, room, told):
    await woken(settled(home, db, mind, room=room))
    assert told in mind.prompts[0]


async def test_with_no_shared_channel_her_text_goes_to_her_journal(home, db, mind):
    await woken(settled(home, db, mind, channel=None), "Alone.")
    assert "No room is connected" in mind.opening
    assert (await posts(db), await journal(db)) == ([], ["Alone."])
