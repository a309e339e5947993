"""A whole running house, whose model repeats every marker that it is shown, wherever it can."""

from ajar.house.audit.verify import verify
from simulation.gossip import brisk
from simulation.lives import living, whole_house
from simulation.loopback_discord.guild import until
from simulation.stories import count, found_in


async def test_private_words_reach_no_other_member_and_a_deleted_letter_leaves_no_byte(
    home, db, guild, gossip
):
    home.settings_file.write_text(brisk(gossip, steering=0.2, deep=3.0) + "daily_messages = 5\n")
    guild.configure(home)
    ada, bob = guild.member("Ada"), guild.member("Bob")
    gossip.idly = ["OPEN journal", "OPEN culture", "OPEN history", "SEND room"]

    def told(channel):
        return " ".join(post.content for post in channel.posts)

    with living(whole_house, home) as life:
        await until(lambda: guild.shared.posts)
        letter = guild.say(ada, "zqletter")
        await guild.command(ada, "sage", text="zqconfided")
        await until(lambda: all(x in told(guild.dm(ada)) for x in ("zqletter", "zqconfided")))
        (answer,) = [post for post in guild.dm(ada).posts if "zqconfided" in post.content]
        guild.say(ada, "zqagain", reply_to=answer)
        await until(lambda: "zqagain" in told(guild.dm(ada)))
        guild.say(ada, "zqroom", guild.shared)
        await until(
            lambda: count(db, "turns JOIN texts ON thought = texts.id AND text LIKE '%zqro%'")
        )
        guild.say(bob, "zqhis")
        await until(lambda: "zqhis" in told(guild.dm(bob)))
        guild.delete(letter)
        await until(lambda: count(db, "deleted_letters WHERE swept_at"))
        assert not life.over, life.log
    elsewhere = told(guild.shared) + told(guild.dm(bob))
    assert "zqroom" in told(guild.shared) and "zqroom" not in told(guild.dm(bob))
    assert not [word for word in ("zqletter", "zqconfided", "zqagain") if word in elsewhere]
    assert found_in(home, "zqletter", "zqhis") == ["zqhis"]
    async with db.read() as tx:
        await verify(tx)
