"""Each reply is posted once, whatever goes wrong on the way."""

import pytest

from ajar.house.audit import alarms
from ajar.mailbox import outbox
from ajar.mailbox.letter import Address
from simulation.loopback_discord.guild import until
from simulation.loopback_discord.things import SUPPRESS_EMBEDS
from simulation.scripted import play

POST = "POST /channels/.*/messages"
PARTS = [" ".join([word] * 300) for word in ("first", "again", "again", "final")]
LONG = "\n\n".join(PARTS)


@pytest.fixture
async def letter(guild, online, ada, settled):
    """A waiting letter in a letter channel, with its notice cleared away."""
    message = guild.say(ada, "Hello", guild.letters)
    await settled()
    guild.delete(guild.letters.posts[0])
    return message


@pytest.fixture
def reply(nova, script):
    async def reply(words):
        script.replies(words)
        await play(nova, "OPEN mailbox", "PASS")

    return reply


@pytest.fixture
def posted(guild, settled):
    async def posted():
        await settled()
        return [post.content for post in guild.letters.posts]

    return posted


async def test_a_reply_notifies_its_sender_alone_and_is_not_edited(
    guild, ada, letter, reply, posted
):
    words = f"@everyone @here {ada.mention} <@&{guild.operator_role}>"
    await reply(words)
    assert await posted() == [words]
    assert guild.letters.posts[0].pings == [ada]


async def test_text_past_2000_characters_arrives_whole_and_in_order(guild, letter, reply, posted):
    await reply(LONG)
    assert await posted() == PARTS
    assert [post.reply_to for post in guild.letters.posts] == [letter, None, None, None]


async def test_no_post_unfolds_a_link(guild, ada, db, letter, reply, settled):
    await reply(f"https://example.org/secret {LONG} https://example.org/more")
    async with db.write() as tx:
        for purpose in ("wake", "transmission", "alarm"):
            room = Address("discord", str(guild.letters.id))
            await outbox.queue(tx, purpose, purpose, "Nova", room, "https://example.org")
    await settled()
    shown = guild.letters.posts + (await guild.command(ada, "letters")).messages
    assert len(shown) > 10 and all(message.flags & SUPPRESS_EMBEDS for message in shown)


async def test_past_a_few_messages_the_rest_of_a_reply_comes_once_as_a_file(
    guild, online, ada, letter, reply, settled
):
    crash = guild.fail(POST, skip=5, carried_out=True, hang=True)
    await reply(words := "On and on. " * 20_000)
    await until(crash.struck.is_set)
    await online.stop()
    guild.pass_time(3600)
    await online.start()
    await settled()
    assert [len(post.files) for post in guild.letters.posts] == [0, 0, 0, 0, 0, 1]
    assert " ".join(post.text for post in guild.letters.posts).split() == words.split()
    assert len((await guild.command(ada, "letters")).messages) == 6


async def test_a_residents_post_waits_out_a_pause_and_holds_no_reply_up(guild, online, db, settled):
    await guild.command(guild.operator, "pause", why="Quiet, please")
    async with db.write() as tx:
        for purpose in ("wake", "reply"):
            room = Address("discord", str(guild.shared.id))
            await outbox.queue(tx, purpose, purpose, "Sage", room, f"A {purpose}")
    await until(lambda: guild.shared.posts)
    await guild.command(guild.operator, "resume")
    await settled()
    assert [post.content for post in guild.shared.posts] == ["A reply", "A wake"]


async def test_a_long_blank_in_a_reply_makes_no_empty_send(letter, reply, posted):
    await reply("Well" + "\n" * 5000 + "then.")
    assert await posted() == ["Well", "then."]


@pytest.mark.parametrize(
    "fault",
    [
        {"status": 429, "retry_after": 0.01},
        {"status": 429, "retry_after": 600},
        {"status": 429},
        {"status": 503, "times": 3},
        {"status": None},
        {"status": None, "carried_out": True},
        {"status": 503, "carried_out": True},
    ],
    ids=str,
)
async def test_a_fault_in_the_middle_of_a_split_reply_loses_and_repeats_nothing(
    guild, letter, reply, posted, fault
):
    fault = guild.fail(POST, skip=2, **fault)
    await reply(LONG)
    assert (await posted(), fault.struck.is_set()) == (PARTS, True)


@pytest.mark.parametrize("downtime", [0, 3600])
@pytest.mark.parametrize("arrived", [True, False])
async def test_a_crash_in_mid_send_loses_and_repeats_nothing(
    guild, online, letter, reply, posted, downtime, arrived
):
    crash = guild.fail(POST, skip=2, carried_out=arrived, hang=True)
    await reply(LONG)
    await until(crash.struck.is_set)
    await online.stop()
    guild.pass_time(downtime)
    online.clock.skipped = downtime
    await online.start()
    assert await posted() == PARTS


@pytest.mark.parametrize("downtime", [0, 3600])
async def test_without_history_a_post_in_doubt_is_never_repeated(
    guild, online, letter, reply, posted, downtime
):
    guild.letters.denied = {"read_message_history"}
    crash = guild.fail(POST, skip=1, carried_out=True, hang=True)
    await reply("Only once")
    await until(crash.struck.is_set)
    await online.stop()
    guild.pass_time(downtime)
    online.clock.skipped = downtime
    await online.start()
    assert await posted() == ["Only once"]
    doubts = [post for post in guild.alarms.posts if "may be there already" in post.content]
    assert len(doubts) == bool(downtime)


async def test_a_reply_outlives_the_message_that_it_answers(guild, online, letter, reply, posted):
    await online.stop()
    await reply("Still here")
    guild.delete(letter)
    await online.start()
    assert await posted() == ["Still here"]


async def test_a_channel_that_keeps_failing_holds_no_other_up(guild, ben, letter, reply, sealed):
    message = guild.say(ben, "And me")
    await sealed()
    guild.fail(f"POST /channels/{guild.letters.id}/messages", times=float("inf"))
    await reply("For both")
    assert (await guild.replies_to(message, 2))[1].content == "For both"


@pytest.mark.parametrize(
    ("status", "code"),
    [(404, 10003), (403, 50001), (403, 50013), (400, 50083), (403, 160005), (400, 200000)],
)
async def test_a_final_refusal_is_not_retried_and_operators_see_it(
    guild, letter, reply, posted, status, code
):
    guild.fail(f"POST /channels/{guild.letters.id}/messages", status, code=code)
    await reply("Lost?")
    assert await posted() == []
    (alarm,) = guild.alarms.posts
    assert "was not delivered" in alarm.content and str(code) in alarm.content
    assert "Not delivered: reply:1" in (await guild.command(guild.operator, "status")).text


async def test_a_reply_to_someone_who_takes_no_dms_is_kept_for_them(guild, online, reply, settled):
    shy = guild.member("Shy", accepts_dms=False)
    await guild.command(shy, "letter", text="Hello")
    await reply("Kept for you")
    await settled()
    assert "50007" in guild.alarms.posts[0].content
    assert "Kept for you" not in guild.alarms.posts[0].content
    assert "Kept for you" in (await guild.command(shy, "letters")).text


async def test_an_alarm_reaches_operators_once_for_each_cause(guild, online, db, settled):
    async def sound(*causes):
        async with db.write() as tx:
            for cause in causes:
                await alarms.sound(tx, cause, f"@everyone {cause} is down.")
        await settled()
        return [post.content.split()[2] for post in guild.alarms.posts]

    assert await sound("attic", "attic", "sky") == ["attic", "sky"]
    await online.stop()
    await online.start()
    assert await sound("attic") == ["attic", "sky"]
    async with db.write() as tx:
        await alarms.clear(tx, "attic")
    assert await sound("attic") == ["attic", "sky", "attic"]
    assert not any(post.pings for post in guild.alarms.posts)


async def test_talk_about_an_alarm_is_no_letter(guild, online, db, sealed):
    async with db.write() as tx:
        await alarms.sound(tx, "attic", "The attic is down.")
    await sealed()
    guild.say(guild.operator, "I will look.", reply_to=guild.alarms.posts[0])
    assert await sealed() == []


async def test_wrong_ids_are_reported_to_the_owner_when_the_alarm_channel_is_one(
    guild, bot, settled
):
    guild.settings |= {"alarm_channel_id": 5, "operator_role_id": 6}
    guild.letters.denied = {"send_messages"}
    await bot.start()
    await settled()
    (alarm,) = guild.dm(guild.owner).posts
    for problem in ("no role 6", "no channel 5", "give the bot Send Messages"):
        assert problem in alarm.content
