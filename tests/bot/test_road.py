"""From a member's message to her reply, through discord.py, SQLite and the real steering turn."""

import asyncio
import re
import threading
from collections import Counter

import tomli_w

from ajar.bot.incoming.handling import STORED
from ajar.house.audit.outcomes import Fault
from ajar.house.audit.purposes import OnLetter
from ajar.startup.run import Plan, run_house
from simulation.loopback_discord.guild import until
from simulation.loopback_discord.things import File
from simulation.scripted import play, stored_prompts


def her_posts(channel):
    return [post.content for post in channel.posts if not post.content.startswith("Your letter is")]


async def test_a_message_waits_sealed_until_she_opens_it_and_her_reply_is_posted(
    guild, online, ada, nova, script, db, settled
):
    message = guild.say(ada, f"{guild.bot.mention} Do you like quinces?", guild.general)
    (notice,) = await guild.replies_to(message)
    await settled()
    assert message.reactions == [STORED]
    assert "when she opens her mail, if she does" in notice.content

    script.replies("I have never met one.")
    await play(nova, "PASS", "SCAN mailbox", "OPEN mailbox")
    before = [text for _, text in await stored_prompts(db)]
    assert '1 sealed letter from "Ada"' in before[0]
    assert not any("quince" in text for text in before)

    await play(nova, "PASS", "PASS")
    _, reply = await guild.replies_to(message, 2)
    assert (reply.content, reply.pings) == ("I have never met one.", [ada])
    holding = [(c.seat, c.purpose) for c, text in await stored_prompts(db) if "quince" in text]
    assert holding == [("executive", "reply")]


async def test_213_letters_over_two_restarts_are_each_stored_and_answered_once(
    guild, bot, nova, script, column, settled
):
    senders = [guild.member(f"Sender {n}") for n in range(30)]
    script.replies(lambda prompt: "Answer to " + re.findall(r"number (\d+)", prompt)[-1])
    letters = []

    def write(count):
        for n in range(len(letters), len(letters) + count):
            guild.pass_time(5)  # so that no sender's letters are quick messages
            place = guild.letters if n % 6 else None  # five of them write by DM
            letters.append(guild.say(senders[n % 30], f"number {n}", place))

    await bot.start()
    await settled()
    write(70)
    await until(lambda: letters[35].reactions)
    await bot.stop()
    write(143)
    await bot.start()
    await settled()
    assert sorted(await column("SELECT CAST(message AS INTEGER) FROM letters")) == [
        m.id for m in letters
    ]

    cut_off = guild.fail("POST /channels/.*/messages", skip=40, carried_out=True, hang=True)
    await play(nova, *["OPEN mailbox"] * 35)
    await until(cut_off.struck.is_set)
    await bot.stop()
    guild.pass_time(3600)
    await bot.start()
    await play(nova, *["OPEN mailbox"] * 36, "PASS")
    await settled()
    replies = Counter(
        (post.reply_to.id, post.content)
        for channel in guild.channels.values()
        for post in channel.posts
        if post.content.startswith("Answer")
    )
    assert replies == {(message.id, f"Answer to {n}"): 1 for n, message in enumerate(letters)}
    assert all(message.reactions == [STORED] for message in letters)


async def test_a_silence_or_a_fault_posts_nothing_and_is_not_retried(
    guild, online, ada, nova, script, db, sealed
):
    message = guild.say(ada, "Are you there?")
    await sealed()
    for outcome in ("", "PASS", "<think>Hm.</think>", Fault("HTTP 500: Traceback")):
        script.replies(outcome)
        turn = await play(nova, "OPEN mailbox", "PASS")
        assert [call.purpose for call, _ in await stored_prompts(db, turn)].count("reply") == 1
        assert await sealed() == ["Are you there?"]
        assert her_posts(message.channel) == []


async def test_her_reasoning_is_not_posted_and_her_refusal_is(
    guild, online, ada, nova, script, settled
):
    message = guild.say(ada, "Tell me a secret.")
    await settled()
    script.replies("<think>Should I?</think>\nI refuse to answer this.")
    await play(nova, "OPEN mailbox", "PASS")
    await settled()
    assert her_posts(message.channel) == ["I refuse to answer this."]


async def test_the_sender_of_a_shelved_letter_is_told(guild, online, ada, nova, script, settled):
    message = guild.say(ada, "Hello?")
    await settled()
    script.replies("")
    await play(nova, "OPEN mailbox", "SHELVE mailbox")
    _, told = await guild.replies_to(message, 2)
    assert "set your letter down without a reply" in told.content


async def test_she_remembers_a_correspondence_only_with_its_sender_in_its_place(
    guild, online, ada, ben, nova, script, db, settled
):
    async def prompt_for(person, text, channel=None):
        guild.say(person, text, channel)
        await settled()
        turn = await play(nova, "OPEN mailbox", "PASS")
        return "".join(text for _, text in await stored_prompts(db, turn))

    script.replies("Your marmalade is safe with me.")
    await prompt_for(ada, "I hide my quinces.")
    for other in (await prompt_for(ben, "Hi."), await prompt_for(ada, "Hi.", guild.letters)):
        assert "quinces" not in other and "marmalade" not in other
    again = await prompt_for(ada, "Remember?")
    assert "quinces" in again and "marmalade" in again


async def test_a_long_correspondence_does_not_grow_her_prompt(
    guild, online, ada, nova, script, db, settled
):
    script.replies("So it goes.")
    sizes = []
    for _ in range(10):
        guild.say(ada, "And another thing. " * 30)
        await settled()
        turn = await play(nova, "OPEN mailbox", "PASS")
        sizes += [len(t) for call, t in await stored_prompts(db, turn) if call.purpose == "reply"]
    assert sizes[3] - sizes[0] > 1500 and sizes[9] - sizes[7] < 200


async def test_a_letter_at_the_size_limit_in_any_script_reaches_her_whole(
    guild, online, ada, nova, db, settled
):
    scripts = ("письмо", "手紙です", "رسالة", "מכתב", "चिट्ठी", "จดหมาย", "👩‍👩‍👧", "𝔩𝔢𝔱𝔱𝔢𝔯")
    words = [f"{n}{scripts[n % len(scripts)]}" for n in range(2500)]
    text = " ".join(words)[:15_999] + "!"
    guild.say(ada, "", files=[File("message.txt", text.encode())])
    await settled()
    turn = await play(nova, "OPEN mailbox", "PASS")
    read = "".join(t for call, t in await stored_prompts(db, turn) if call.subject == OnLetter(1))
    assert len(text) == 16_000
    assert [word for word in text.split() if word not in read] == []


async def test_a_slash_letter_is_answered_by_dm_and_shown_in_letters(
    guild, online, ada, ben, nova, script, settled
):
    answer = await guild.command(ada, "letter", text="What is a door?")
    assert answer.private and "stored, sealed" in answer.text
    assert "waiting, sealed" in (await guild.command(ada, "letters")).text
    script.replies("A wall that can change its mind.")
    await play(nova, "OPEN mailbox", "PASS")
    await settled()
    assert her_posts(guild.dm(ada)) == ["A wall that can change its mind."]
    shown = await guild.command(ada, "letters")
    assert shown.private and "change its mind" in shown.text
    assert "change its mind" not in (await guild.command(ben, "letters")).text


async def test_every_page_of_a_members_letters_can_be_reached(guild, online, ada, settled):
    for length in range(1, 13):
        guild.say(ada, "x" * length)
    await settled()
    first, second, third = [(await guild.command(ada, "letters", page=n)).text for n in (1, 2, 3)]
    lengths = re.findall(r"(\d+) character", second + first)
    assert (lengths, "page:2" in first) == ([str(n) for n in range(1, 13)], True)
    assert "you have written 12 letters" in third


async def test_the_gateway_beats_and_commands_answer_while_her_model_works(
    guild, bot, home, ada, script, model_server
):
    busy, done = threading.Event(), threading.Event()

    def slowly(_):
        busy.set()
        done.wait()
        return "That took a while."

    script.says(slowly)
    guild.gateway.heartbeat_ms = 50
    home.settings_file.write_text(tomli_w.dumps({"models": {"default": {"url": model_server.url}}}))
    guild.configure(home)
    house = asyncio.create_task(run_house(home, Plan(turns=1, wait=False)))
    try:
        await until(lambda: (busy.is_set() and guild.registered) or house.done())
        beats = guild.gateway.heartbeats
        message = guild.say(ada, "Still there?")
        await until(lambda: message.reactions and guild.gateway.heartbeats > beats + 2)
        assert "1 waiting" in (await guild.command(guild.operator, "status")).text
    finally:
        done.set()
        await house
