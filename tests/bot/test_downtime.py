"""Restarts, lost connections, and what stops the bot or its storage."""

from unittest.mock import AsyncMock

import pytest

from ajar.bot import door
from ajar.bot.incoming.handling import STORED
from ajar.bot.invite import invite_link
from ajar.house.errors import UsageError
from simulation.loopback_discord.guild import until
from simulation.loopback_discord.things import File


async def test_letters_sent_while_the_house_was_down_are_fetched(guild, online, ada, ben, sealed):
    guild.say(ada, "Before")
    await sealed()
    await online.stop()
    guild.pass_time(7 * 24 * 3600)
    quiet = guild.thread(guild.letters)
    missed = [
        guild.say(ada, "A DM"),
        guild.say(ben, f"{guild.bot.mention} A mention", guild.general),
        guild.say(ben, "A letter channel", guild.letters),
        guild.say(ben, "A thread", guild.thread(guild.letters)),
        guild.say(ben, "An archived thread", quiet),
    ]
    quiet.archived = guild.new_id()
    await online.start()
    assert await sealed() == [
        *("Before", "A DM", "A mention", "A letter channel", "A thread", "An archived thread")
    ]
    assert [message.reactions for message in missed] == [[STORED]] * 5


async def test_a_first_dm_that_waits_behind_a_slow_reaction_survives_a_restart(
    guild, online, ada, ben, sealed, column
):
    await sealed()
    slow = guild.fail("PUT .*/reactions/.*", hang=True)
    guild.say(ada, "Ahead", guild.letters)
    await until(slow.struck.is_set)
    guild.say(ben, "Behind")
    await until(lambda: column("SELECT 1 FROM discord_dms"))
    await online.stop()
    await online.start()
    assert await sealed() == ["Ahead", "Behind"]


async def test_a_token_that_is_reset_meanwhile_stops_the_bot_with_its_cure(guild, online):
    guild.gateway.drop(4004)
    with pytest.raises(UsageError, match="does not accept the token"):
        await online.ended()


async def test_what_was_said_before_the_first_start_is_no_letter(guild, bot, ada, sealed):
    guild.say(ada, "Long ago", guild.letters)
    for _ in range(2):
        await bot.start()
        assert await sealed() == []
        await bot.stop()


async def test_edits_and_deletions_during_downtime_are_followed(guild, online, ada, sealed):
    kept, dropped = guild.say(ada, "Frist"), guild.say(ada, "Regretted", guild.letters)
    await sealed()
    guild.pass_time(3600)
    await sealed()
    await online.stop()
    guild.edit(kept, "First")
    guild.delete(dropped)
    await online.start()
    assert await sealed() == ["First"]


async def test_a_letter_stays_when_the_bot_loses_its_channel(guild, online, ada, sealed):
    guild.say(ada, "Accepted", guild.letters)
    await sealed()
    await online.stop()
    guild.letters.denied = {"view_channel"}
    await online.start()
    assert await sealed() == ["Accepted"]


async def test_a_history_that_fails_is_searched_again_even_after_a_restart(
    guild, online, ada, sealed
):
    await sealed()
    await online.stop()
    guild.say(ada, "Missed", guild.letters)
    guild.pass_time(3600)
    outage = guild.fail(f"GET /channels/{guild.letters.id}/messages", times=float("inf"))
    await online.start()
    later = guild.say(ada, "Later")
    await until(lambda: later.reactions and outage.struck.is_set())
    await online.stop()
    outage.times = 0
    await online.start()
    assert await sealed() == ["Later", "Missed"]


@pytest.mark.parametrize(
    ("loss", "logins"), [({}, 1), ({"resumable": False}, 2), ({"refusals": 3}, 2)], ids=str
)
async def test_a_letter_sent_while_the_gateway_is_lost_arrives(
    guild, online, ada, sealed, monkeypatch, loss, logins
):
    monkeypatch.setattr(door.Bot, "before_identify_hook", AsyncMock())  # it sleeps 5 seconds
    await sealed()
    with guild.lock:
        guild.gateway.drop(**loss)
        message = guild.say(ada, "In the gap", guild.letters)
    await until(lambda: message.reactions)
    assert (await sealed(), guild.gateway.logins) == (["In the gap"], logins)


async def test_an_outage_at_start_is_outlasted_with_one_line_in_the_log(guild, bot, caplog):
    guild.fail("GET /users/@me", 503, times=4)
    await bot.start()
    assert caplog.text.count("Discord cannot be reached") == 1


async def test_commands_that_cannot_be_registered_yet_hold_no_mail_up(guild, bot, ada, sealed):
    await bot.start()
    await bot.stop()
    limit = guild.fail("PUT /applications/.*", 429, retry_after=3600, times=float("inf"))
    await bot.start()
    guild.registered = []
    guild.say(ada, "Hello")
    assert await sealed() == ["Hello"]
    limit.times = 0
    await until(lambda: guild.registered)


async def test_a_wrong_token_names_its_cure_and_is_not_shown(guild, bot):
    with pytest.raises(UsageError, match=r"does not accept the token.*Reset Token") as caught:
        await bot.start("not.the.token")
    assert "not.the.token" not in str(caught.value)
    assert guild.rest.requests == ["GET /users/@me"]


async def test_a_missing_intent_names_its_cure_after_one_login(guild, bot):
    guild.gateway.content_intent_enabled = False
    with pytest.raises(UsageError, match=r"Message Content intent.*Privileged Gateway"):
        await bot.start()
    assert guild.gateway.logins == 1


async def test_a_token_pasted_with_its_prefix_works(guild, bot):
    await bot.start(f"Bot {guild.token}")
    assert f"client_id={guild.bot.id}&" in invite_link(f" Bot {guild.token}\n")


@pytest.mark.parametrize("text", ["", "a client secret", "a.b.c", "é.b.c"])
def test_what_is_no_token_gets_no_invite_link(text):
    with pytest.raises(UsageError, match="not a bot's token"):
        invite_link(text)


async def test_a_full_disk_loses_no_letter_and_promises_none(
    guild, bot, ada, sealed, caplog, monkeypatch
):
    sessions, real = [], door.Bot
    monkeypatch.setattr(door, "Bot", lambda *parts: sessions.append(parts) or real(*parts))
    await bot.start()
    await sealed()
    its_db = sessions[0][2]

    async def leave_room(pages):
        async with its_db.write() as tx:
            await tx.run(f"PRAGMA max_page_count = {await tx.value('PRAGMA page_count') + pages}")

    await leave_room(0)
    message = guild.say(ada, "", files=[File("message.txt", b"x" * 16_000)])
    await until(lambda: "The disk is full. Free some space" in caplog.text)
    refused = await guild.command(ada, "letter", text="😀" * 3000)
    assert "nothing was stored" in refused.text and "house.db" not in refused.text
    assert message.reactions == []
    await leave_room(1000)
    assert (await sealed(), message.reactions) == (["x" * 16_000], [STORED])


async def test_a_connected_discord_that_answers_404_for_a_while_is_outlasted(
    guild, online, ada, sealed
):
    outage = guild.fail(".*", 404, times=float("inf"))
    message = guild.say(ada, "Meanwhile")
    guild.gateway.drop(refusals=1)
    await until(lambda: guild.rest.requests.count("GET /users/@me") > 3)
    outage.times = 0
    assert (await sealed(), message.reactions) == (["Meanwhile"], [STORED])


async def test_an_address_that_is_not_discords_is_named_at_the_start(guild, bot):
    guild.fail("GET /users/@me", 404)
    with pytest.raises(UsageError, match="is not Discord's API"):
        await bot.start()
