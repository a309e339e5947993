"""Conversation as people have it: quick messages, a reply to another member, and "Sage, …"."""

import asyncio

import pytest

from ajar.bot.incoming.handling import STORED
from ajar.house.audit.verify import verify
from ajar.upkeep.backup import back_up, restore
from ajar.upkeep.forgetting import carry_out
from simulation import stories
from simulation.gossip import MARKER
from simulation.loopback_discord.guild import until
from simulation.scripted import play
from tests.council.story import Actor, asked, cast, do

CLAIM = "The zqmoon is made of green cheese, all through."


@pytest.fixture
def her(her_db, home):
    actor = Actor()
    actor.at("reply", lambda q: f"Not so: {' '.join(MARKER.findall(str(q.prompt[-1])))}.")
    return cast(her_db, home, actor)


async def test_quick_messages_get_one_reply_that_notifies_their_sender_alone(
    guild, online, ada, ben, her, settled
):
    her.executive.at("reply", f"In winter, @everyone and {ben.mention}.")
    said = [guild.say(ada, x, guild.letters) for x in ("hey", "my quince", "prune it now?")]
    await settled()
    await play(her, "OPEN mailbox", "PASS")
    await settled()
    _welcome, reply = guild.letters.posts
    assert (reply.reply_to, reply.pings) == (said[-1], [ada])
    assert [message.reactions for message in said] == [[STORED]] * 3
    assert (await guild.command(ada, "letters")).text.count("In winter") == 1


async def test_messages_fetched_after_downtime_go_by_when_they_were_written(
    guild, online, ada, her, settled
):
    await settled()
    await online.stop()
    for text, seconds in (("one", 600), ("two", 5), ("three", 0)):
        guild.say(ada, text, guild.letters)
        guild.pass_time(seconds)
    await online.start()
    await settled()
    await play(her, "OPEN mailbox", "PASS")
    assert [x.by("letter")[1:] for x in await asked(her.db, "reply")] == [["one"], ["two", "three"]]


async def test_the_bot_types_where_she_is_writing_and_only_then(guild, online, ada, her, settled):
    def typed():
        return {line for line in guild.rest.requests if line.endswith("/typing")}

    async def slowly(_):
        await until(typed)
        return "Done."

    await guild.command(ada, "letter", text="Hello")
    await play(her, "OPEN mailbox")
    await asyncio.sleep(0.6)
    assert not typed()
    her.executive.at("reply", slowly)
    await play(her, "PASS")
    await settled()
    assert typed() == {f"POST /channels/{guild.dm(ada).id}/typing"}
    assert [post.content for post in guild.dm(ada).posts] == ["Done."]


async def test_letters_shows_the_place_in_line_and_the_usual_wait(
    guild, online, ada, ben, her, settled, clock
):
    for person in (ben, ben, ada):
        await guild.command(person, "letter", text="Hello")
    told = (await guild.command(ada, "letters")).text
    assert "Place 2 of 3 in line" in told and "no usual wait" in told and "Ben" not in told
    clock.advance(online.clock.now() + 40 * 60 - clock.now())
    await play(her, "SKIP mailbox", "PASS")
    told = (await guild.command(ada, "letters")).text
    assert "Place 1 of 2 in line" in told and "has been 40 minutes" in told


async def test_a_reply_brings_the_message_as_last_edited_but_never_a_letter_or_a_name(
    guild, online, ada, ben, her, sealed
):
    talk, letter = guild.say(ben, "zqfirst", guild.general), guild.say(ben, "zqhis", guild.letters)
    guild.say(ada, guild.bot.mention, reply_to=talk)
    guild.say(ada, "Is this true?", reply_to=letter)
    await sealed()
    guild.edit(talk, CLAIM)
    assert (await sealed())[:2] == ["zqhis", "[Only a mention]"]
    await play(her, "OPEN mailbox", "PASS")
    _his, first, second = await asked(her.db, "reply")
    assert first.by("quoted_message") == [CLAIM] and "Ben" not in first.text
    assert "zq" not in second.text and "which you may not see" in second.text
    (file,) = (await guild.command(ben, "privacy")).messages[-1].files.values()
    assert CLAIM.encode() in file.data


@pytest.mark.parametrize("read", [False, True], ids=["sealed", "answered"])
@pytest.mark.parametrize("how", ["deletes", "deletes while down", "is forgotten"])
async def test_its_author_can_erase_it_and_the_letter_stands(
    guild, online, ada, ben, her, home, db, sealed, read, how, tmp_path
):
    talk = guild.say(ben, CLAIM, guild.general)
    guild.say(ada, f"{guild.bot.mention} Is this zqtrue?", reply_to=talk)
    await sealed()
    if read:
        await play(her, "OPEN mailbox", "PASS")
        await sealed()
        assert "zqmoon" in guild.general.posts[-1].content
    await back_up(home, db, backup := tmp_path / "before.zip")
    if how == "is forgotten":
        await stories.forget(home, db, f"discord:{ben.id}")
    elif how == "deletes":
        guild.delete(talk)
    else:
        await online.stop()
        guild.delete(talk)
        await online.start()

    async def erased():
        await carry_out(home, db, running=False)
        return stories.found_in(home, "zqmoon", "green cheese", "zqtrue") == ["zqtrue"]

    await until(erased)
    await play(her, "OPEN mailbox" if not read else "PASS", "PASS")
    await do(db, verify)
    (one,) = await asked(db, "reply")
    assert "zqmoon" not in one.text and "zqtrue" in one.text

    other = type(home).find(tmp_path / "restored")
    other.folder.mkdir(exist_ok=True)
    (other.folder / "erasures.log").write_bytes((home.folder / "erasures.log").read_bytes())
    await restore(other, backup, replace=True)
    assert stories.found_in(other, "zqmoon", "zqtrue") == ["zqtrue"]


@pytest.mark.parametrize(
    ("text", "for_sage"),
    [
        ("{} Sage, are you there?", True),
        ("sage: are you there, {}?", True),
        ("{} Sage?", True),
        ("{} Sage grows in my garden.", False),
        ("{} What does Sage, your friend, think?", False),
    ],
)
async def test_sage_with_a_mention_goes_to_sage(guild, online, ada, sealed, column, text, for_sage):
    said = guild.say(ada, text.format(guild.bot.mention), guild.shared)
    assert len(await sealed()) == (not for_sage) and said.reactions == [STORED]
    waiting = await column("SELECT addressee FROM room_messages WHERE waiting AND NOT private")
    assert waiting == ["sage"] * for_sage


async def test_outside_the_room_it_is_private_and_its_sender_is_told_once(
    guild, online, ada, sealed, column
):
    for _ in range(2):
        said = guild.say(ada, f"{guild.bot.mention} Sage, hello", guild.letters)
    assert await sealed() == []
    (notice,) = guild.letters.posts
    assert "Sage" in notice.content and "by DM" in notice.content
    guild.delete(said)
    await sealed()
    assert await column("SELECT private FROM room_messages") == [1]
