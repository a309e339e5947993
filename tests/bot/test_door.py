"""What becomes a letter, and what its sender is told."""

import pytest

from ajar.bot.incoming.handling import REFUSED, STORED
from simulation.loopback_discord.guild import until
from simulation.loopback_discord.things import File
from simulation.scripted import play


async def test_each_way_of_writing_stores_one_letter(guild, online, ada, sealed):
    first = guild.say(ada, f"{guild.bot.mention}, a mention", guild.general)
    (notice,) = await guild.replies_to(first)
    messages = [
        first,
        guild.say(ada, "a DM"),
        guild.say(ada, f"<@&{guild.bot_role}> its role", guild.general),
        guild.say(ada, "a reply", reply_to=notice),
        guild.say(ada, "a letter channel", guild.letters),
        guild.say(ada, "its thread", guild.thread(guild.letters)),
    ]
    expected = ["a mention", "a DM", "its role", "a reply", "a letter channel", "its thread"]
    assert await sealed() == expected
    assert [message.reactions for message in messages] == [[STORED]] * 6
    assert sum(len(channel.posts) for channel in guild.channels.values()) == 1


async def test_other_talk_is_no_letter(guild, online, ada, ben, sealed):
    chat = guild.say(ada, f"Hello {ben.mention} and @everyone", guild.general)
    guild.say(ben, "Hello", reply_to=chat)
    guild.say(ben, "Aside", guild.thread(guild.general))
    assert (await sealed(), chat.reactions) == ([], [])


async def test_a_reply_to_her_reply_is_a_letter_even_with_the_ping_off(
    guild, online, ada, nova, sealed
):
    message = guild.say(ada, f"{guild.bot.mention} One", guild.general)
    await sealed()
    await play(nova, "OPEN mailbox", "PASS")
    _, reply = await guild.replies_to(message, 2)
    guild.say(ada, "Two", reply_to=reply, ping=False)
    assert await sealed() == ["Two"]


async def test_a_message_delivered_many_times_is_stored_and_answered_once(
    guild, online, ada, nova, script, sealed
):
    message = guild.say(ada, "Once")
    for _ in range(3):
        guild.announce(message)
        assert await sealed() == ["Once"]
    script.replies("And once")
    await play(nova, "OPEN mailbox", "PASS")
    guild.announce(message)
    await online.stop()
    await online.start()
    assert await sealed() == []
    assert [post.content for post in message.channel.posts[1:]] == ["And once"]


async def test_a_download_that_fails_for_a_while_loses_nothing(guild, online, ada, sealed):
    guild.fail("GET /attachments/.*", 503, times=3)
    guild.say(ada, "", files=[File("message.txt", b"A long paste")])
    assert await sealed() == ["A long paste"]


async def test_half_an_emoji_is_stored_as_a_mark(guild, online, sealed, column):
    guild.say(guild.member("Ada\ud83d\n\x1b[2J"), "Cut \ud83d\0 off")
    assert await sealed() == ["Cut \ufffd\0 off"]
    assert await column("SELECT sender FROM letters") == ["Ada\\ud83d \\x1b[2J"]


@pytest.mark.parametrize(("size", "downloads"), [(16_001, 1), (5_000_000, 0)])
async def test_a_letter_over_the_limit_is_refused_visibly(
    guild, online, ada, sealed, size, downloads
):
    message = guild.say(ada, "", files=[File("message.txt", b"x" * size)])
    assert (await sealed(), message.reactions) == ([], [REFUSED])
    assert "at most 16,000 characters" in message.channel.posts[0].content
    assert sum("/attachments/" in line for line in guild.rest.requests) == downloads


async def test_a_flood_from_one_sender_is_refused_visibly_and_holds_nobody_else_up(
    guild, online, ada, ben, sealed
):
    flood = [guild.say(ada, str(n)) for n in range(25)]
    guild.say(ben, "Mine")
    assert await sealed() == [*map(str, range(20)), "Mine"]
    assert [message.reactions for message in flood] == [[STORED]] * 20 + [[REFUSED]] * 5
    notices = [post for post in guild.dm(ada).posts if "20 of yours already wait" in post.content]
    assert len(notices) in (1, 2)  # one a minute, and a minute may have turned

    guild.delete(flood[0])
    guild.announce(flood[-1])
    assert "24" not in await sealed()


async def test_bots_are_ignored_unless_allowed_and_then_cannot_answer_for_ever(
    guild, bot, nova, script, sealed, column
):
    stranger, echo = guild.member("Stranger", bot=True), guild.member("Echo", bot=True)
    guild.settings["allowed_bot_ids"] = [echo.id]
    await bot.start()
    guild.say(stranger, f"{guild.bot.mention} beep", guild.letters)
    assert await sealed() == []
    message = guild.say(echo, "Your turn", guild.letters)
    while await sealed():
        await play(nova, "OPEN mailbox", "PASS")
        (reply,) = await guild.replies_to(message)
        message = guild.say(echo, "Your turn", reply_to=reply)
    assert (len(guild.letters.posts), message.reactions) == (10, [REFUSED])


async def test_an_edit_changes_a_sealed_letter_and_a_deletion_withdraws_it(
    guild, online, ada, sealed, column
):
    kept, dropped = guild.say(ada, "Frist"), guild.say(ada, "Regretted")
    await sealed()
    guild.edit(kept, "First")
    guild.delete(dropped)
    assert await sealed() == ["First"]
    assert await column("SELECT state FROM letters") == ["waiting", "withdrawn"]
    assert await column("SELECT body FROM letter_bodies") == ["First"]


async def test_an_edit_after_her_reply_changes_nothing(guild, online, ada, nova, settled, column):
    message = guild.say(ada, "As she read it")
    await settled()
    await play(nova, "OPEN mailbox", "PASS")
    guild.edit(message, "Rewritten")
    await settled()
    assert await column("SELECT body FROM letter_bodies") == ["As she read it"]


async def test_where_it_may_not_react_the_bot_says_that_a_letter_is_stored(
    guild, bot, ada, settled
):
    guild.letters.denied = {"add_reactions"}
    await bot.start()
    messages = [guild.say(ada, text, guild.letters) for text in ("One", "Two")]
    await settled()
    assert [post.reply_to for post in guild.letters.posts] == messages
    assert all("stored, sealed" in post.content for post in guild.letters.posts)


async def test_a_reaction_that_fails_is_tried_again(guild, online, ada, sealed):
    guild.fail("PUT .*/reactions/.*", times=2)
    message = guild.say(ada, "Hello")
    await until(lambda: message.reactions)
    assert await sealed() == ["Hello"]


async def test_without_the_intent_dms_and_mentions_work_and_hidden_text_is_explained(
    guild, bot, ada, sealed
):
    del guild.settings["letter_channel_ids"], guild.settings["shared_channel_id"]
    guild.gateway.content_intent_enabled = False
    await bot.start()
    guild.say(ada, "A DM")
    guild.say(ada, f"{guild.bot.mention} A mention", guild.general)
    hidden = guild.say(ada, f"<@&{guild.bot_role}> Hidden", guild.general)
    assert await sealed() == ["A DM", "A mention"]
    assert "did not let the bot see the text" in (await guild.replies_to(hidden))[0].content


async def test_a_server_that_the_house_does_not_serve_is_not_heard(guild, bot, ada, column):
    guild.settings["guild_id"] = guild.id + 1
    del guild.settings["alarm_channel_id"]
    await bot.start()
    guild.say(ada, f"{guild.bot.mention} Hello", guild.general)
    assert "guild_id" in (await guild.command(ada, "letter", text="Hello")).text
    assert await guild.command(ada, "letter", guild.dm(ada), text="By DM")
    await until(lambda: guild.dm(guild.owner).posts)
    assert "The bot is not in the server" in guild.dm(guild.owner).posts[0].content
    assert await column("SELECT body FROM letter_bodies") == ["By DM"]


async def test_adding_the_bot_to_another_server_lets_nobody_in_there(guild, bot, ada, sealed):
    guild.settings = {key: guild.settings[key] for key in ("api_url", "gateway_url")}
    await bot.start()
    await sealed()
    elsewhere, admin = guild.another_server(), guild.member("Admin", administrator=True)
    for _restart in range(2):
        guild.say(ada, f"{guild.bot.mention} There", elsewhere)
        guild.say(ada, f"{guild.bot.mention} Here", guild.general)
        assert set(await sealed()) == {"Here"}
        assert "does not serve" in (await guild.command(admin, "status", elsewhere)).text
        await bot.stop()
        await bot.start()
    (alarm,) = guild.dm(guild.owner).posts
    assert f"only the server {guild.id}" in alarm.content and "discord.guild_id" in alarm.content


@pytest.mark.parametrize("has_a_channel", [False, True])
async def test_among_several_servers_the_house_never_guesses(
    guild, bot, ada, column, settled, caplog, has_a_channel
):
    named = ["api_url", "gateway_url", *["letter_channel_ids"] * has_a_channel]
    guild.settings = {key: guild.settings[key] for key in named}
    elsewhere = guild.another_server()
    await bot.start()
    guild.say(ada, f"{guild.bot.mention} There", elsewhere)
    guild.say(ada, f"{guild.bot.mention} Here", guild.general)
    await settled()
    assert await column("SELECT body FROM letter_bodies") == ["Here"] * has_a_channel
    assert "Set discord.guild_id" in caplog.text
