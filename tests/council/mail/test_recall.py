"""What she remembers of a correspondence, and what she never may."""

import re

import numpy as np
import pytest

from ajar.council.mail.remembering import outline, remember
from ajar.engines import encoder
from ajar.features import memory
from ajar.house.errors import AjarError
from ajar.house.search.index import HAS_MEANING, HAS_WORDS
from ajar.mailbox import deletion, reading, recall, shelf
from ajar.upkeep.forgetting import carry_out
from simulation.scripted import play, write
from simulation.stories import count, forget, found_in

DAY = 24 * 3600
CHORES = ["laundry", "taxes", "dishes", "shopping", "ironing", "emails", "sweeping"]


async def exchange(nova, body, reply="I see.", sender="Ada", **where):
    """Stored as an answered letter, without the turn."""
    number = await write(nova.db, sender, body, **where)
    async with nova.db.write(synced=False) as tx:
        await reading.answer(tx, await shelf.find(tx, number), 1, "Nova", reply)
    return number


async def chat(nova, times=30, **where):
    for n in range(times):
        nova.db.clock.advance(DAY)
        chore = CHORES[n % len(CHORES)]
        await exchange(nova, f"Today was all {chore}, and then {n} hours of rest.", **where)


async def recalled(nova, body, characters=600, tokens=4000, sender="Ada", **where):
    number = await write(nova.db, sender, body, **where)
    async with nova.db.read() as tx:
        letter = await shelf.find(tx, number)
    return await remember(nova, letter, body, tokens, characters)


async def told(nova, body, **more):
    return "".join(f"{block}\n\n" for block in (await recalled(nova, body, **more)).blocks)


async def index_all(db):
    while await memory.index_some(db) != memory.LOOK_SECONDS:
        pass


async def test_an_old_exchange_is_in_her_prompt_word_for_word_and_dated(nova, script):
    await exchange(nova, "We adopted a tortoise, Gustav.", "Give Gustav a dandelion from me.")
    await chat(nova, 90)
    await write(nova.db, "Ada", "What are my tortoises called?")
    await play(nova, "OPEN mailbox", "PASS")
    (prompt,) = (prompt for prompt in script.prompts if "tortoises" in prompt)
    assert (
        "On 1 January 2026 they wrote:\n> We adopted a tortoise, Gustav.\n\n"
        "You replied:\n> Give Gustav a dandelion from me."
    ) in prompt
    assert "89 hours" in prompt and prompt.count("hours of rest") < 90


@pytest.mark.parametrize(
    ("said", "asked"),
    [
        ("我的猫叫像素，今年三岁了。", "猫叫什么名字？"),
        ("先週、京都の金閣寺へ行きました。", "京都でどこへ行ったか覚えてる？"),
        ("제 고양이는 세 살이에요.", "고양이가 몇 살이죠?"),
        ("ฉันชอบกินมะม่วงมาก", "จำเรื่องมะม่วงได้ไหม"),
        ("मेरी बिल्ली का नाम मोती है।", "बिल्ली याद है?"),
        ("Моя сестра живёт в Казани.", "Где живет СЕСТРА?"),
        ("J'ai ouvert un café.", "Et mon cafe ?"),
        ("I keep bees.", 'bees" OR #1 NEAR( * \x00'),
    ],
)
async def test_words_alone_find_it_in_any_script(nova, said, asked):
    await exchange(nova, said)
    await chat(nova)
    assert said not in await told(nova, "Good morning!")
    assert said in await told(nova, asked)


@pytest.mark.model
async def test_meaning_finds_it_in_other_words_and_other_languages(nova, with_encoder):
    said = "My grandmother passed away on Sunday, and the funeral is next week."
    await chat(nova, 10)
    await exchange(nova, said)
    await chat(nova)
    assert said not in await told(nova, "Wer ist gestorben?")
    await index_all(nova.db)
    for asked in ("Who died?", "Wer ist gestorben?", "你还记得我奶奶去世的事吗？"):
        assert said in await told(nova, asked)


async def test_a_day_that_the_letter_names_is_recalled(nova):
    await chat(nova, 60)
    assert " 9 hours" not in await told(nova, "What did I say?")
    assert " 9 hours" in await told(nova, "What did I say on 11 January?", characters=1000)


async def test_the_newest_exchange_is_there_whatever_is_asked(nova):
    await chat(nova)
    await exchange(nova, "Shall I go on?", "Please do.")
    text = await told(nova, "Laundry, taxes, dishes and ironing.", characters=300)
    assert text.endswith("> Shall I go on?\n\nYou replied:\n> Please do.\n\n")


async def test_a_long_letter_gives_the_part_that_matters_and_says_so(nova):
    filler = "Nothing much happened that afternoon. " * 150
    await exchange(nova, f"{filler}The spare key is under the gnome. {filler}")
    await chat(nova)
    text = await told(nova, "Where is my spare key?", characters=1000)
    assert "they wrote, in part:" in text and "The spare key is under the gnome." in text


async def test_it_keeps_to_both_limits_and_says_whether_that_is_all(nova):
    none = await recalled(nova, "Hello.")
    assert none.whole and not none.blocks
    await chat(nova, 10)
    assert (await recalled(nova, "Hello.", characters=2000)).whole
    for limits in ({"characters": 400}, {"characters": 2000, "tokens": 100}):
        assert not (await recalled(nova, "Hello.", **limits)).whole
        assert 300 < len(await told(nova, "Hello.", **limits)) <= 400


async def test_public_letters_are_remembered_in_private_and_nothing_else_crosses(nova):
    places = {"dm": True, "hall": False, "staff": False}
    for sender in ("Ada", "Bob"):
        for place, private in places.items():
            await exchange(
                nova, f"zq {sender} {place}", sender=sender, place=place, private=private
            )
    for place, expected in {"dm": [*places], "hall": ["hall"], "new": []}.items():
        found = await recalled(nova, "zq Bob dm staff", place=place, private=place == "dm")
        letters = [block.text for block in found.blocks if block.text != "I see."]
        assert letters == [f"zq Ada {place}" for place in expected]


async def outlined(nova, topic, **where):
    number = await write(nova.db, "Ada", "Hello.", **where)
    async with nova.db.read() as tx:
        blocks = await outline(tx, nova, await shelf.find(tx, number), tx.now, topic)
    return "\n".join(map(str, blocks))


async def test_asked_about_an_end_of_a_long_correspondence_she_gets_it_last(nova, script):
    async def near(question):
        await write(nova.db, "Ada", question)
        await play(nova, "OPEN mailbox", "PASS")
        prompt = next(prompt for prompt in script.prompts if question in prompt)
        assert len(prompt) < 6500
        return prompt.rpartition("It is now")[2]

    await exchange(nova, "We adopted a tortoise. " + "He is slow. " * 100)
    await chat(nova, 90)
    last = await near("What was my last letter about?")
    assert "89 hours of rest.\n\nThe reply to it was:\n> I see." in last and "tortoise" not in last
    first = await near("When was my first letter?")
    assert "sent 92 letters" in first and "90 days ago" in first
    assert re.search(r"> We adopted a tortoise.{,300}\[…]", first)


async def test_an_outline_keeps_to_what_may_be_recalled(nova, db):
    hall, dm = {"place": "hall", "private": False}, {"place": "dm", "private": True}
    assert await outlined(nova, "span", **dm) == ""
    erased = await exchange(nova, "zqerased", **hall)
    await exchange(nova, "zqpublic", **hall)
    await exchange(nova, "zqprivate", **dm)
    await exchange(nova, "zqbob", sender="Bob", **hall)
    async with db.write() as tx:
        await deletion.erase_letter(tx, erased)
    in_public, in_private = [
        await outlined(nova, "span", **where) + await outlined(nova, "lately", **where)
        for where in (hall, dm)
    ]
    assert re.findall(r"\d letters?|zq\w+", in_public) == ["1 letter", "zqpublic", "zqpublic"]
    assert re.findall(r"\d letters?|zq\w+", in_private) == ["2 letters", "zqpublic", "zqprivate"]


async def test_what_others_write_has_no_bearing_on_what_is_recalled(nova):
    await exchange(nova, "My tortoise is Gustav.")
    await chat(nova)
    before = await told(nova, "Tortoise taxes?")
    for _ in range(60):
        await exchange(nova, "Tortoise, tortoise, tortoise.", sender="Bob")
    await index_all(nova.db)
    assert "Gustav" in before and await told(nova, "Tortoise taxes?") == before


@pytest.mark.parametrize("how", ["forget", "delete"])
async def test_erasing_leaves_no_entry_and_no_stump_of_a_word(home, db, nova, script, how):
    script.replies("Zqanswering you.")
    gone = await write(db, "Ada", "Zqrunning 龘靐齉")
    await play(nova, "OPEN mailbox", "PASS")
    await exchange(nova, "zqkept", sender="Bob")
    await index_all(db)
    assert await count(db, "recall_index WHERE recall_index MATCH '\"1#zqruns\"'")
    if how == "forget":
        await forget(home, db, "terminal:Ada")
    else:
        async with db.write() as tx:
            await deletion.erase_letter(tx, gone)
        await carry_out(home, db, running=False)
    assert found_in(home, "zqrun", "zqansw", "龘", "靐", "zqkept") == ["zqkept"]
    assert await count(db, "recall_search") == await count(db, "recall_index") == 2


async def test_a_vector_is_not_stored_for_words_that_were_struck_meanwhile(db, nova):
    async def slowly(texts):
        async with db.write() as tx:
            await tx.run("UPDATE replies SET text = '[erased]'")
        await recall.INDEX.add_words(db)
        return np.ones((len(texts), encoder.WIDTH))

    await exchange(nova, "Hello.", "You said zqsecret.")
    await recall.INDEX.add_words(db)
    await recall.INDEX.add_meaning(db, slowly)
    assert await count(db, f"recall_search WHERE key % 2 = 0 AND stage = {HAS_MEANING}") == 1
    assert await count(db, f"recall_search WHERE key % 2 = 1 AND stage = {HAS_WORDS}") == 1
    assert not await count(db, "recall_index WHERE words LIKE '%zqsecret%'")


async def test_doctor_says_when_words_alone_serve_and_why(home, monkeypatch, tmp_path):
    check = memory.FEATURE.checks(home, home.settings())["memory"]
    assert "by words alone" in await check()
    monkeypatch.delenv("AJAR_ENCODER")
    monkeypatch.setenv("AJAR_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    assert await memory.fetch() == memory.FETCH_AGAIN_SECONDS
    with pytest.raises(AjarError, match=r"by words alone.*Could not fetch"):
        await check()
