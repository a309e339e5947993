"""What a member tells a resident in private reaches nobody else, however she words it."""

import pytest

from ajar.house.privacy import marks
from ajar.house.privacy.marks import Mark
from ajar.mailbox import outbox
from ajar.residents import consults, room
from simulation.scripted import play
from simulation.stories import count, forget, found_in
from tests.council.story import do
from tests.residents.living import journal, say, settled, woken
from tests.residents.mind import use

READ = use("read_room")


async def confide(db, text, user=7):
    said = room.Said(text, f"discord:{user}", f"Member{user}", 0, text, "sage", private=True)
    await do(db, room.hear, said)


async def sent(db):
    """Each post's text, and where it goes."""
    async with db.read() as tx:
        return [
            ((await outbox.parts(tx, post))[0].text, post.address.target)
            for post in await outbox.unposted(tx, "queued")
        ]


async def test_she_answers_its_sender_alone_and_can_write_nowhere(home, sage, mind, db):
    await confide(db, "zqsecret")
    writing = [
        use("write_journal", text="zqretold"),
        use("update_state", text="zqretold"),
        use("write_letter", text="zqretold"),
        use("post_on_plaza", to="Nova", text="zqretold"),
        use("add_culture_line", line="zqretold"),
        use("schedule_wake", minutes=5, note="zqretold"),
    ]
    await woken(sage, READ, writing, "zqanswer")
    assert "zqsecret" in mind.prompts[-1]
    assert all("After a private message" in r.blocks[0].text for r in mind.results[1:])
    assert await sent(db) == [("**Sage:** zqanswer", "@7")]
    assert await do(db, marks.on, "zqsecret") == {Mark("discord:7", "private")}
    await woken(sage, READ, use("search_journal", query=""))
    assert "zq" not in mind.prompts[-1] and not await count(db, "letters")


async def test_no_wake_reads_two_members_private_messages_or_answers_the_room_in_private(
    sage, mind, db
):
    await confide(db, "zqfirst")
    await say(db, "zqopen", to="sage")
    await confide(db, "zqsecond", user=8)
    await confide(db, "zqthird")
    read = []
    for n in range(3):
        await woken(sage, READ, READ, f"Answer {n}.")
        blocks = [block for result in mind.results for block in result.blocks]
        read.append([b.text.split()[-1] for b in blocks if b.lead.startswith("To you")])
    assert read == [["zqfirst", "zqthird"], ["zqopen"], ["zqsecond"]]
    assert "zqfirst" not in mind.prompts[-1]
    assert [to for _, to in await sent(db)] == ["@7", "3", "@8"]


@pytest.mark.parametrize("ending", [["zqanswer"], [["zqanswer", READ]] * 3])
async def test_her_answer_goes_to_no_journal_with_no_room_or_at_a_ceiling(home, db, mind, ending):
    await confide(db, "zqsecret")
    await woken(settled(home, db, mind, channel=None, steps_per_wake=2), READ, *ending)
    assert await sent(db) == [("**Sage:** zqanswer", "@7")] and not await journal(db)


async def test_a_transmission_waits_for_a_wake_that_is_not_private(sage, nova, db):
    await play(nova, "SEND sage", "PASS")
    await confide(db, "zqsecret")
    await woken(sage, READ, "zqanswer")
    assert not await count(db, "returns")
    await woken(sage, "For Nova.")
    assert await count(db, "returns WHERE text = 'For Nova.'")


async def test_a_consult_reads_no_private_message(sage, mind, db):
    await confide(db, "zqsecret")
    await do(db, consults.ask, sage.settings, "Sage", "model", "It is slow.", "Grace")
    await woken(sage, READ, "As you like.")
    assert "zqsecret" not in mind.prompts[-1] and await do(db, room.waiting_for, "sage") == 1


async def test_forgetting_them_erases_her_answer_whole_and_where_it_was_sent(home, sage, db):
    await confide(db, "zqsecret", user=80351110224678912)
    await woken(sage, READ, [use("write_journal", text="zqretold")], "zqanswer")
    await forget(home, db, "discord:80351110224678912")
    assert not found_in(home, "zqsecret", "zqretold", "zqanswer", "80351110224678912")
