"""Returns on the wire, messages for a resident, and talk in the room."""

import pytest

from ajar.bot.incoming.handling import REFUSED, STORED
from ajar.council import wire
from ajar.mailbox import outbox
from ajar.mailbox.letter import Address
from simulation.loopback_discord.guild import until
from simulation.loopback_discord.things import File
from simulation.scripted import make_nova, play, stored_prompts


@pytest.fixture
def transmit(guild, online, her_db, home, script):
    async def transmit():
        script.says("Is anyone out there?", when="send a message on the wire")
        await play(make_nova(her_db, home, script, settings=home.settings()), "SEND room", "PASS")
        return (await until(lambda: guild.shared.posts))[-1]

    return transmit


@pytest.fixture
async def sages_post(guild, online, db, settled):
    async with db.write() as tx:
        room = Address("discord", str(guild.shared.id))
        await outbox.queue(tx, "wake:sage:1", "wake", "Sage", room, "**Sage:** Good morning.")
    await settled()
    return guild.shared.posts[-1]


@pytest.fixture
def returns(settled, column):
    async def returns():
        await settled()
        return await column("SELECT text FROM returns ORDER BY id")

    return returns


@pytest.fixture
def room(settled, column):
    async def room():
        await settled()
        return await column(
            "SELECT coalesce('for ' || addressee || ': ', '') || text"
            " FROM room_messages ORDER BY id"
        )

    return room


async def test_a_reply_to_her_transmission_returns_sealed_on_the_wire(
    guild, ada, transmit, nova, db, sealed
):
    post = await transmit()
    assert post.content == "**Nova:** Is anyone out there?"
    answer = guild.say(ada, "Only us quinces.", reply_to=post)
    assert (await sealed(), answer.reactions) == ([], [STORED])
    await play(nova, "OPEN wire")
    assert not any("quinces" in text for _, text in await stored_prompts(db))
    turn = await play(nova, "PASS")
    assert "Ada: Only us quinces." in (await stored_prompts(db, turn))[0][1]


async def test_a_return_follows_edits_and_deletions_until_she_opens_it(
    guild, ada, transmit, nova, returns
):
    post = await transmit()
    kept, dropped = guild.say(ada, "Hre", reply_to=post), guild.say(ada, "Oops", reply_to=post)
    await returns()
    guild.edit(kept, "Here")
    guild.delete(dropped)
    await returns()
    guild.announce(dropped)
    assert await returns() == ["Ada: Here"]
    await play(nova, "OPEN wire", "PASS")
    guild.edit(kept, "Too late")
    assert await returns() == ["Ada: Here"]


async def test_remarks_made_changed_or_deleted_during_downtime_are_found(
    guild, online, ada, transmit, returns, room
):
    post = await transmit()
    kept, dropped = guild.say(ada, "Hre", reply_to=post), guild.say(ada, "Oops", reply_to=post)
    chat = guild.say(ada, "Regretted", guild.shared)
    await returns()
    guild.pass_time(3600)
    await returns()
    await online.stop()
    guild.edit(kept, "Here")
    guild.delete(dropped)
    guild.delete(chat)
    late = guild.say(ada, "Late", reply_to=post)
    guild.say(ada, "Chat", guild.shared)
    await online.start()
    assert sorted(await returns()) == ["Ada: Here", "Ada: Late"]
    assert (await room(), late.reactions) == (["Here", "Late", "Chat"], [STORED])


async def test_a_reply_to_a_post_that_a_crash_left_unnoted_is_still_a_return(
    guild, online, ada, transmit, returns, sealed, caplog
):
    await sealed()
    guild.fail("POST /channels/.*/messages", carried_out=True, hang=True)
    post = await transmit()
    guild.say(ada, "Quick", reply_to=post)
    await until(lambda: "still being checked" in caplog.text)
    await online.stop()
    await online.start()
    assert (await returns(), await sealed()) == (["Ada: Quick"], [])


async def test_a_return_past_a_limit_or_from_a_blocked_member_is_refused_visibly(
    guild, ada, ben, transmit, returns, monkeypatch
):
    monkeypatch.setattr(wire, "RETURNS_PER_TRANSMISSION", 1)
    post, cara = await transmit(), guild.member("Cara")
    await guild.command(guild.operator, "block", member=ben)
    refused = {
        "16,000": guild.say(ada, "", reply_to=post, files=[File("message.txt", b"x" * 16_001)]),
        "blocked": guild.say(ben, "Blocked", reply_to=post),
    }
    guild.say(ada, "First", reply_to=post)
    refused["the limit"] = guild.say(cara, "Second", reply_to=post)
    assert await returns() == ["Ada: First"]
    for cause, message in refused.items():
        assert message.reactions == [REFUSED]
        assert cause in (await guild.replies_to(message))[0].content


async def test_talk_in_the_shared_channel_is_heard_and_a_reply_to_sage_is_for_her(
    guild, ada, sages_post, room, sealed
):
    chat = guild.say(ada, "Nice wether", guild.shared)
    addressed = guild.say(ada, "Morning, Sage", reply_to=sages_post)
    guild.say(ada, "Elsewhere", guild.general)
    guild.say(guild.member("Other", bot=True), "Beep", guild.shared)
    assert await room() == ["Nice wether", "for sage: Morning, Sage"]
    assert (await sealed(), chat.reactions, addressed.reactions) == ([], [], [STORED])
    guild.edit(chat, "Nice weather")
    guild.delete(addressed)
    assert await room() == ["Nice weather"]


async def test_no_letter_and_no_reply_of_novas_enters_the_room(
    guild, online, ada, ben, nova, script, room
):
    letter = guild.say(ada, f"{guild.bot.mention} I hide my quinces.", guild.shared)
    await room()
    script.replies("Your marmalade is safe.")
    await play(nova, "OPEN mailbox", "PASS")
    _, reply = await guild.replies_to(letter, 2)
    guild.say(ada, "Thanks for the jam.", reply_to=reply)
    guild.say(ben, "", guild.shared, forward=letter)
    guild.say(ben, "", guild.shared, forward=reply)
    await room()
    letter.mentions = []
    guild.edit(letter, "I hide my quinces.")
    await online.stop()
    await online.start()
    assert await room() == ["[A forwarded message: left out]"] * 2


async def test_a_restart_does_not_bring_back_an_erased_remark(guild, online, ada, db, room):
    guild.edit(guild.say(ada, "Forget ths", guild.shared), "Forget this")
    assert await room() == ["Forget this"]
    async with db.write() as tx:
        await tx.run("DELETE FROM room_messages")
    await online.stop()
    await online.start()
    assert await room() == []


async def test_a_message_in_the_room_may_be_as_long_as_a_letter(home, guild, bot, ada, room):
    home.settings_file.write_text("[mail]\nmax_characters = 20000")
    await bot.start()
    guild.say(ada, "Look:", guild.shared, files=[File("long.txt", b"x" * 18_000)])
    (stored,) = await room()
    assert "x" * 18_000 in stored


async def test_a_message_by_command_may_be_no_longer_than_a_letter(home, guild, bot, ada, room):
    home.settings_file.write_text("[mail]\nmax_characters = 10")
    await bot.start()
    assert "at most 10 characters" in (await guild.command(ada, "sage", text="x" * 11)).text
    assert await room() == []


async def test_a_blocked_member_reaches_no_resident_and_no_wire(
    guild, ada, ben, sages_post, transmit, room, returns
):
    async def by_every_road():
        await guild.command(ada, "sage", text="By command")
        return [
            guild.say(ada, "In the room", guild.shared),
            guild.say(ada, "To Sage", reply_to=sages_post),
            guild.say(ada, "On the wire", reply_to=guild.shared.posts[1]),
        ]

    await transmit()
    await until(lambda: len(guild.shared.posts) == 2)
    earlier = await by_every_road()
    guild.say(ben, "Mine", guild.shared)
    assert (len(await room()), len(await returns())) == (5, 1)
    await guild.command(guild.operator, "block", member=ada)
    await by_every_road()
    for message in earlier:
        guild.edit(message, "Edited")
    assert (await room(), await returns()) == (["Mine"], [])
