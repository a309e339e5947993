"""What a letter knows of itself: whether it is open, whether it is private, what it answers."""

import pytest

from ajar.mailbox import shelf
from simulation.scripted import play


@pytest.fixture
def stored(db, settled):
    async def stored():
        await settled()
        async with db.read() as tx:
            return [letter for letter, _ in await shelf.with_replies(tx)]

    return stored


async def test_a_letter_is_open_only_by_its_senders_choice(guild, bot, ada, stored):
    forum = guild.channel("open-letters")
    guild.settings["open_letter_channel_ids"] = [forum.id]
    await bot.start()
    guild.say(ada, "A DM")
    guild.say(ada, "A letter channel", guild.letters)
    guild.say(ada, "An open channel", forum)
    guild.say(ada, "Its thread", guild.thread(forum))
    await stored()
    plain = await guild.command(ada, "letter", text="By command")
    chosen = await guild.command(ada, "letter", text="By command", open=True)

    letters = await stored()
    assert [letter.open for letter in letters] == [False, False, True, True, False, True]
    assert [letter.private for letter in letters] == [True, False, False, False, True, True]
    told = [guild.dm(ada).posts[0], forum.posts[0], plain, chosen]
    assert ["her council hears it" in one.text for one in told] == [False, True, False, True]
    assert (await guild.command(ada, "letters")).text.count("her council hears it") == 3


async def test_a_channel_that_is_turned_open_leaves_earlier_letters_as_they_were(
    guild, online, ada, stored
):
    before = guild.say(ada, "Before", guild.letters)
    await stored()
    await online.stop()
    guild.say(ada, "While the house was down", guild.letters)
    guild.settings["open_letter_channel_ids"] = guild.settings.pop("letter_channel_ids")
    await online.start()
    guild.edit(before, "Before, and edited")
    guild.say(ada, "After", guild.letters)
    await stored()
    await online.stop()
    guild.say(ada, "While it was down again", guild.letters)
    await online.start()
    assert [letter.open for letter in await stored()] == [False, False, True, True]


async def test_a_letter_knows_the_post_that_it_replies_to(
    guild, online, ada, ben, nova, script, db, stored
):
    message = guild.say(ada, "One", guild.letters)
    await stored()
    script.replies("Her answer.")
    await play(nova, "OPEN mailbox", "PASS")
    _, reply = await guild.replies_to(message, 2)
    guild.say(ben, "What do you mean?", reply_to=reply)
    first, second = await stored()
    async with db.read() as tx:
        assert await shelf.replied_to(tx, first) is None
        post = await shelf.replied_to(tx, second)
    assert (post.purpose, post.text, post.letter) == ("reply", "Her answer.", first)
