"""What the prompt of a reply holds, and what it never does."""

import pytest

from ajar.council import wire
from ajar.house.audit import alarms
from ajar.house.audit.purposes import OnLetter
from ajar.house.settings import Settings
from ajar.mailbox import outbox
from ajar.mailbox.letter import Address
from simulation.scripted import play, write
from tests.council.story import DOWN, Actor, Shelf, asked, cast, cycle, do, holding, thought

WORDY = "The interplay of stability and growth deserves further attention. " * 40


async def reply_to(her, sender, body="What is new?", **more):
    letter = await write(her.db, sender, body, **more)
    turn = await play(her, "OPEN mailbox", "PASS")
    (one,) = [x for x in await asked(her.db, "reply", turn=turn) if x.call.subject.id == letter]
    return one


async def test_she_replies_with_her_seed_conclusion_thoughts_and_reading(her, actor, clock):
    actor.at("answer", "Gates are\n\npromises.")
    actor.at("seed", "What is a fence?")
    await play(her, "OPEN weather", "PASS")
    await cycle(her)
    clock.advance(7200)
    actor.at("thought", "I wonder about hinges. Next, I will open the mailbox.")
    reply = await reply_to(her, "Ada")

    assert reply.by("seed") == ["What is a fence?"]
    assert reply.by("conclusion") == ["Gates are promises."]
    assert reply.by("thoughts")[0] == "I wonder about hinges."
    assert "weather (what a test put there), 2 hours ago:\n> rain-item" in reply.text


@pytest.mark.parametrize(
    ("letter", "beside_it"),
    [
        ("How is the weather?", "opened"),
        ("What are you thinking?", "seed"),
        ("What did you conclude?", "conclusion"),
        ("What is the date?", "time"),
        ("Do you remember it?", "correspondence"),
    ],
)
async def test_what_a_letter_asks_about_stands_beside_it_and_the_rest_stays(her, letter, beside_it):
    await reply_to(her, "Ada")
    await play(her, "OPEN weather", "PASS")
    await cycle(her)
    reply = await reply_to(her, "Ada", letter)
    parts = {"opened", "seed", "conclusion", "time", "correspondence"}
    assert {block.path for block in reply.messages[-1].blocks} & parts == {beside_it, "time"}
    assert {block.path for block in reply.blocks} >= parts


async def test_only_her_latest_reading_of_a_channel_is_told_and_a_cycle_hears_it_once(
    her, weather, db
):
    await play(her, "OPEN weather", "PASS")
    await cycle(her)
    weather.holds("snow-item")
    await play(her, "OPEN weather", "PASS")
    await cycle(her)
    assert not any(x.by("opened") for x in await asked(db, cycle=await cycle(her)))
    assert (await reply_to(her, "Ada")).by("opened") == ["snow-item"]


async def test_a_new_house_says_what_she_does_not_have(her):
    reply = await reply_to(her, "Ada")
    assert reply.by("conclusion") == reply.by("opened") == reply.by("correspondence") == []
    assert all(word in reply.text for word in ("no conclusion", "weather", "first letter"))
    assert "taste-marker" not in reply.text


async def test_she_is_told_the_local_date_and_the_age_of_the_letter(her_db, home, actor, clock):
    settings = Settings(council={"timezone": "Pacific/Auckland"})
    her = cast(her_db, home, actor, settings=settings)
    await write(her_db, "Ada", "Hello.")
    clock.advance(3 * 3600)
    await play(her, "OPEN mailbox", "PASS")
    (reply,) = await asked(her_db, "reply")
    (now,) = reply.by("time")
    assert "Friday 2 January 2026" in now and "04:00 at night." in now and "3 hours ago" in now


async def test_no_other_senders_name_or_words_come_by_way_of_her_life(her, actor, db):
    await write(db, "Benedikt", "Hello.")
    await play(her, "SEND room", "PASS")
    post = outbox.Post(0, "transmission:1", "transmission", "Nova", Address("discord", "3"), None)
    words = "my zqferret has eaten all the zqsocks again"
    await do(db, wire.member_answers, post, "m1", "discord:5", "Cyrilla", words)
    await do(db, alarms.sound, "disk", "The disk is full.")
    await play(her, "SCAN mailbox", "OPEN house", "OPEN wire")
    actor.at("", f"Hinges aside, Benedikt wrote, and Cyrilla said {words}.")
    actor.at("reply", "Hello.")
    await play(her, "PASS")
    await cycle(her)
    await play(her, "OPEN history", "PASS")
    reply = await reply_to(her, "Ada")

    assert "Hinges aside" in reply.by("conclusion")[0]
    assert [word for word in ("Benedikt", "Cyrilla", "zq") if word in reply.text] == []
    assert {block.source for block in reply.blocks if block.path == "opened"} == {"history"}


async def test_the_letters_of_one_turn_begin_alike(her, db):
    await cycle(her)
    for sender in ("Ada", "Ben"):
        await write(db, sender, f"From {sender}.")
    await play(her, "OPEN weather", "OPEN mailbox", "PASS")
    ada, ben = [x.text.partition("The real sender") for x in await asked(db, "reply")]
    assert ada[0] == ben[0] and "rain-item" in ada[0]


@pytest.mark.parametrize("context", [2048, 4096, 32_000])
async def test_a_wordy_life_and_a_long_correspondence_share_a_small_prompt(her_db, home, context):
    actor = Actor(context)
    channels = [Shelf(name) for name in ("weather", "sky", "headlines", "culture")]
    her = cast(her_db, home, actor, *channels)
    for n in range(40):
        await write(
            her_db, "Ada", f"Letter {n} is about the garden, and the beans that grow there."
        )
        await play(her, "OPEN mailbox")
    actor.at("", WORDY)
    for channel in channels:
        channel.holds(f"{channel.name}: {WORDY}")
    await play(her, *(f"OPEN {channel.name}" for channel in channels), "PASS")
    await cycle(her)
    reply = await reply_to(her, "Ada", "How is the garden? " * 10)

    assert len(reply.text) < 6500 and reply.size(actor) <= context * 3 // 4
    for path in ("seed", "conclusion", "thoughts", "opened"):
        assert reply.by(path)[0].endswith("[…]"), path
    recalled = sum(len(b.lead + b.text) + 5 for b in reply.blocks if b.path == "correspondence")
    assert recalled > (3900 if context > 2048 else 2500)


@pytest.mark.parametrize(("sender", "shown"), [("Ada", ["Dear Ada, zqyes."]), ("Ben", [])])
async def test_a_reply_of_hers_is_shown_only_to_its_own_sender(her, actor, db, sender, shown):
    actor.at("reply", "Dear Ada, zqyes.")
    await reply_to(her, "Ada", address=Address("discord", "3", "4"))
    post = await do(db, outbox.find, "reply:1")
    reply = await reply_to(her, sender, "Why?", answers=post.id)
    assert reply.by("replied_to") == shown
    assert ("zqyes" in reply.text) == bool(shown)


async def test_her_council_hears_an_open_letter_once_she_has_read_it(her, actor, db):
    await write(db, "Ada", "Think about zqbees.", open=True)
    await write(db, "Ben", "zqprivate")
    await cycle(her)
    actor.at("reply", DOWN)
    turn = await play(her, "OPEN mailbox", "PASS")
    await cycle(her)
    assert {x.call.purpose for x in await holding(db, "zq")} == {"reply"}
    assert "open letter" not in (await thought(db, turn)).text

    actor.at("reply", "zqreply")
    turn = await play(her, "OPEN mailbox", "PASS")
    told = (await thought(db, turn)).text
    assert "1 open letter" in told and "private" not in told and "zq" not in told
    assert "zq" not in (await reply_to(her, "Cy")).text
    heard = await asked(db, "voice", cycle=await cycle(her))
    assert {
        (b.text, b.source, b.from_member) for x in heard for b in x.blocks if "zq" in b.text
    } == {("Think about zqbees.", str(OnLetter(1)), True)}
    assert not any("zq" in x.text for x in await asked(db, cycle=await cycle(her)))


async def test_only_a_reply_is_sampled_cooler(her, actor):
    await reply_to(her, "Ada")
    assert [sampling.warmer < 0 for sampling in actor.samplings] == [False, True, False]
