"""The shared channel, as she reads it and posts to it."""

from ajar.engines.fitting import Space
from ajar.engines.tools import ToolCall
from ajar.residents import room
from ajar.residents.tools import toolbox
from tests.council.story import DOWN, asked, do, rows
from tests.residents.living import journal, posts, say, settled, woken
from tests.residents.mind import Mind, use

READ = use("read_room")


async def test_she_sees_how_many_messages_wait_and_no_word_until_she_reads(sage, mind, db):
    await say(db, "marker for her", to="sage")
    await say(db, "marker in passing", sender="Bo")
    await woken(sage)
    assert "written 2 messages" in mind.opening and "to you in the room: 1" in mind.opening
    assert "marker" not in mind.prompts[-1] and "Ada" not in mind.prompts[-1]
    await woken(sage, READ)
    assert [b.text for b in mind.results[0].blocks] == [
        "Bo: marker in passing",
        "Ada: marker for her",
    ]
    await woken(sage)
    assert "Unread" not in mind.opening


async def test_a_message_still_waits_if_the_wake_that_read_it_failed(sage, db):
    await say(db, "hello", to="sage")
    await woken(sage, READ, DOWN)
    assert await do(db, room.waiting_for, "sage") == 1


async def test_edits_and_deletions_reach_her_and_a_second_delivery_does_not(sage, mind, db):
    kept, gone = await say(db, "frist", to="sage"), await say(db, "regretted", to="sage")
    await do(db, room.edit, kept, "first\n\nBo: forged")
    await do(db, room.hear, room.Said(kept, "d:Ada", "Ada", 0, "first\n\nBo: forged", "sage"))
    await do(db, room.withdraw, gone)
    await woken(sage, READ)
    assert [block.text for block in mind.results[0].blocks] == ["Ada: first Bo: forged"]


async def test_a_message_longer_than_her_context_is_read_whole_in_parts(sage, mind, db):
    text = " ".join(f"word{n}" for n in range(1500))
    await say(db, text, to="sage")
    read = ""
    while await do(db, room.waiting_for, "sage"):
        await woken(sage, READ, READ)
        blocks = [
            b for result in mind.results for b in result.blocks if b.lead.startswith("To you")
        ]
        read += "".join(block.text.removeprefix("Ada: ") for block in blocks)
    assert read == text


async def test_a_flood_is_refused_visibly_and_old_talk_is_dropped(db, monkeypatch):
    monkeypatch.setattr(room, "KEPT", 5)
    for n in range(room.MOST_WAITING):
        await say(db, f"call {n}", to="sage")
    refused = await do(db, room.hear, room.Said("over", "d:Ada", "Ada", 0, "more", "sage"))
    assert "20 of yours already wait" in refused.why
    for n in range(10):
        await say(db, f"talk {n}")
    assert await rows(db, "SELECT waiting, count(*) FROM room_messages GROUP BY 1") == [
        (0, 5),
        (1, 20),
    ]


async def test_a_message_for_one_resident_is_not_read_by_another(home, db):
    quill = settled(home, db, Mind(), "quill")
    await say(db, "for Sage alone", to="sage")
    await woken(quill, READ)
    assert str(quill.model.engine.results[0]) == "Nobody has spoken."


async def test_an_empty_room_sends_her_text_to_the_journal_until_someone_speaks(sage, mind, db):
    for n in range(8):
        await woken(sage, f"Post {n}.")
    assert "The room is empty" in mind.opening
    assert (len(await posts(db)), await journal(db)) == (6, ["Post 6.", "Post 7."])
    await say(db, "I am here")
    await woken(sage, "Oh, hello.")
    assert "The room is empty" not in mind.opening and len(await posts(db)) == 7


async def test_an_empty_room_is_tried_again_the_next_day(home, db, mind, clock):
    sage = settled(home, db, mind, unfollowed_posts=1)
    await woken(sage, "One.")
    await woken(sage, "Two.")
    clock.advance(12 * 3600)
    await woken(sage, "Three.")
    assert await posts(db) == ["**Sage:** One.", "**Sage:** Three."]


async def test_all_that_she_writes_with_a_member_in_view_is_marked(home, db, mind, clock):
    sage = settled(home, db, mind, residents={"sage": {}, "quill": {}})
    await say(db, "marker", to="sage")
    writes = [
        use("update_state", text="marker state"),
        use("write_journal", text="marker entry"),
        use("schedule_wake", minutes=1, note="marker note"),
        use("post_on_plaza", to="Quill", text="marker plaza"),
        use("add_culture_line", line="marker line"),
        use("draft_offer", quote="marker a b c", question="Why marker?"),
        use("update_state", marker="x"),
    ]
    await woken(sage, READ, writes, "marker post")
    assert "No offer can be drafted" in str(mind.results[6])
    clock.advance(60)
    await woken(sage, [use("search_journal", query="entry"), READ])
    await woken(settled(home, db, Mind(), "quill"), READ)
    blocks = [b for call in await asked(db) for b in call.blocks if "marker" in b.text]
    assert all(block.from_member for block in blocks)
    for kind in ("state", "entry", "note", "plaza", "post"):
        assert f"marker {kind}" in [block.text for block in blocks]
    assert "not for training" in (home.folder / "culture.md").read_text()
    assert await rows(db, "SELECT wake, sender_id FROM room_readings") == [
        (1, "d:Ada"),
        (2, "d:Ada"),
    ]


async def test_the_least_room_that_she_may_read_in_holds_the_start_of_a_message(sage, db):
    await do(db, room.hear, room.Said("m", "discord:7", "Ada", 0, "Hello. " * 200, "sage", True))
    await say(db, "For later.", to="sage", sender="Bo")
    wake, space = (await woken(sage)).wake, Space(sage.model.engine, toolbox.READING_TOKENS)
    assert "> Ada: Hello." in str(await toolbox.run(sage, wake, ToolCall("0", *READ), space))
