"""How a member meets her: the diary's channel, `/nova`, `/help` and the presence."""

import asyncio
import re
from pathlib import Path

from ajar.bot import presence
from ajar.bot.splitting import MESSAGE_CHARACTERS, length
from ajar.council.cycle import cycles
from ajar.council.oversight import force
from ajar.council.turn import turns
from ajar.house.messages import say
from simulation.loopback_discord.guild import until
from simulation.scripted import play, write
from tests.council.story import KIM, Actor, asked, cycle, do
from tests.council.test_diary import PAGE, diarist

SUPPRESS_EMBEDS = 4


async def test_a_page_is_posted_quietly_and_a_reply_to_it_is_a_letter_that_brings_it(
    guild, bot, home, her_db, ada, sealed
):
    channel = guild.channel("diary")
    guild.settings["diary_channel_id"] = channel.id
    await bot.start()
    her = diarist(her_db, home, Actor(), settings=home.settings())
    her.executive.at("diary", "@everyone, see https://example.org")
    await cycle(her)
    await until(lambda: channel.messages)
    (post,) = channel.messages
    assert post.content == "**Nova:** @everyone, see https://example.org"
    assert post.flags & SUPPRESS_EMBEDS and not post.pings

    guild.say(ada, "Lovely page.", reply_to=post)
    assert await sealed() == ["Lovely page."]
    await play(her, "OPEN mailbox", "PASS")
    (reply,) = await asked(her_db, "reply")
    assert reply.by("replied_to") == [post.content]


async def test_nova_shows_her_page_her_state_and_her_mail_but_no_other_word(
    guild, online, home, her_db, ada
):
    before = await guild.command(ada, "nova")
    assert "at rest" in before.text and "not opened her mail" in before.text
    her = diarist(her_db, home, Actor(), settings=home.settings())
    for purpose in ("thought", "answer", "seed", "reply"):
        her.executive.at(purpose, f"zq-{purpose}")
    await write(her_db, "Zqbob", "zq-letter")
    opened = int(her_db.clock.now())
    await play(her, "OPEN mailbox")
    her_db.clock.advance(600)
    await play(her, "PASS")
    await cycle(her)
    await do(her_db, force.pause, KIM)
    answer = await guild.command(ada, "nova")
    assert answer.private and answer.text.endswith(PAGE)
    assert "paused" in answer.text and f"<t:{opened}:R>" in answer.text
    assert "zq" not in answer.text.lower() and "Kim" not in answer.text


async def test_help_is_true_for_this_house(guild, bot, home, ada):
    guild.settings["diary_channel_id"] = guild.general.id
    del guild.settings["shared_channel_id"]
    toml = '[council]\nname = "Vega"\n[mail]\nmax_waiting = 7\n[residents.sage]\nenabled = false\n'
    home.settings_file.write_text(toml)
    await bot.start()
    answer = await guild.command(ada, "help")
    assert answer.private and len(answer.messages) == 1
    for told in ("Vega", "up to 7", guild.general.id, *guild.settings["letter_channel_ids"]):
        assert str(told) in answer.text
    for untrue in ("Nova", "/sage", "Sage", str(guild.shared.id)):
        assert untrue not in answer.text


async def test_the_guide_fits_one_message_and_names_every_members_command(guild, online):
    guide = (Path(__file__).parents[2] / "docs" / "members.md").read_text().split("```")[1]
    assert length(guide) < MESSAGE_CHARACTERS - 200
    for_members = {one["name"] for one in guild.registered if not one["default_member_permissions"]}
    assert set(re.findall(r"`/(\w+)", guide)) == for_members


async def test_the_presence_follows_her_state_and_is_sent_only_when_that_changes(
    guild, bot, her_db, nova, monkeypatch
):
    monkeypatch.setattr(presence, "POLL_SECONDS", 0.02)
    shown = guild.gateway.presences
    await play(nova, "PASS")
    await bot.start()
    for sent, change in enumerate(
        [(turns.begin,), (cycles.begin, cycles.Begun(1, 0, None)), (force.pause, KIM)], 1
    ):
        await until(lambda sent=sent: len(shown) == sent)
        await do(her_db, *change)
    await until(lambda: len(shown) == 4)
    await asyncio.sleep(0.5)
    assert shown == [
        ("idle" if state == "paused" else "online", say("en", f"state.{state}", name="Nova"))
        for state in ("rest", "turn", "cycle", "paused")
    ]


async def test_an_operator_reads_the_story_and_a_long_one_comes_as_a_file(
    guild, online, home, her_db, clock
):
    her = diarist(her_db, home, Actor(), settings=home.settings())
    her.executive.at("answer", "So it goes. " * 200)
    await cycle(her)
    answer = await guild.command(guild.operator, "story", since="9999d")
    assert answer.private and PAGE in answer.text and answer.messages[-1].files
    assert "12h or 7d" in (await guild.command(guild.operator, "story", since="soon")).text
