"""Deleting a letter, its thread or its channel erases its text, whatever became of it."""

import pytest

from ajar.house.audit import trace
from simulation.scripted import play


@pytest.fixture
def kept(db, settled, column):
    """Whether a word is in any letter, reply, prompt or output."""

    async def kept(word):
        await settled()
        async with db.read() as tx:
            traced = await trace.trace(tx, word)
        texts = await column("SELECT body FROM letter_bodies UNION SELECT text FROM replies")
        return bool(traced) or any(word in text for text in texts)

    return kept


@pytest.mark.parametrize("down", [False, True], ids=["live", "while down"])
@pytest.mark.parametrize("what", ["messages", "thread", "channel"])
async def test_a_letter_in_any_state_is_erased(
    guild, online, ada, ben, nova, script, settled, kept, column, what, down
):
    thread, messages = guild.thread(guild.letters), []
    guild.say(ben, "zqother")
    for word, reply, moves in [
        ("zqanswered", "About zqanswered.", ["OPEN mailbox", "PASS"]),
        ("zqshelved", "", ["OPEN mailbox", "SHELVE mailbox"]),
        ("zqleft", "", ["OPEN mailbox", "PASS"]),
        ("zqsealed", "", ["PASS"]),
    ]:
        messages.append(guild.say(ada, word, thread))
        await settled()
        script.replies(lambda prompt, reply=reply: "Hello." if "zqother" in prompt else reply)
        await play(nova, *moves)
        assert await kept(word)
    guild.pass_time(3600)
    thread.archived = guild.new_id() if what == "channel" else None
    await online.stop()
    if not down:
        await online.start()
        await settled()
    if what == "messages":
        for message in messages:
            guild.delete(message)
    else:
        guild.delete_channel(thread if what == "thread" else guild.letters)
    if down:
        await online.start()
    assert [m.content for m in messages if await kept(m.content)] == []
    assert await kept("zqother")
    assert await column("SELECT state FROM letters WHERE sender = 'Ada'") == [
        *("answered", "shelved", "withdrawn", "withdrawn")
    ]
    assert (await guild.command(ada, "letters")).text.count("are erased") == 4


async def test_a_channel_that_discord_no_longer_knows_takes_its_letters_with_it(
    guild, online, ada, nova, kept
):
    guild.say(ada, "zqsecret", guild.letters)
    assert await kept("zqsecret")
    del guild.channels[guild.letters.id]  # and no event says so
    await play(nova, "OPEN mailbox", "PASS")
    await kept("zqsecret")
    assert not await kept("zqsecret")


async def test_a_long_correspondence_is_checked_a_page_at_a_time(home, guild, bot, ada, sealed):
    home.settings_file.write_text("[mail]\nmax_waiting = 200")
    await bot.start()
    letters = [guild.say(ada, str(n)) for n in range(130)]
    await sealed()
    guild.pass_time(3600)
    await sealed()
    await bot.stop()
    for n in (0, 30, 129):
        guild.delete(letters[n])
    guild.rest.requests.clear()
    await bot.start()
    assert await sealed() == [str(n) for n in range(1, 129) if n != 30]
    assert sum("GET /channels" in line for line in guild.rest.requests) < 12


async def test_history_that_is_denied_erases_nothing(guild, online, ada, sealed):
    guild.say(ada, "Accepted", guild.letters)
    await sealed()
    await online.stop()
    guild.letters.denied = {"read_message_history"}
    await online.start()
    assert await sealed() == ["Accepted"]


async def test_a_sender_is_told_that_she_has_read_a_letter_that_still_waits(
    guild, online, ada, nova, script, settled
):
    guild.say(ada, "Hello")
    await settled()
    assert "waiting, sealed" in (await guild.command(ada, "letters")).text
    script.replies("")
    await play(nova, "OPEN mailbox", "PASS")
    told = (await guild.command(ada, "letters")).text
    assert "read and not answered" in told and "sealed" not in told
