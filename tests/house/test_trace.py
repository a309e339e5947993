import json

import pytest

from ajar.council.oversight import force
from ajar.house.audit.trace import PHRASE_CHARACTERS, trace
from ajar.house.channel import Item, Ready
from ajar.house.errors import UsageError
from simulation.scripted import make_nova, play, write
from tests.house.command import ajar

MOTIF = "the lantern under the ice"


class Culture:
    name, about = "culture", "lines that people share"

    async def read(self):
        return Ready("one line", [Item(f"I keep {MOTIF}, it said.", source="Lin")])


async def traced(db, phrase):
    async with db.read() as tx:
        return await trace(tx, phrase)


async def she_takes_it_up(nova):
    nova.executive.thinks(f"I keep returning to {MOTIF.title()}!")
    return await play(nova, "PASS")


async def test_a_motif_is_traced_to_the_operator_who_forced_it_into_her_seed(nova):
    async with nova.db.write() as tx:
        await force.replace_seed(tx, f"What of {MOTIF}?", force.Signature("Grace", "A trial."))
    await she_takes_it_up(nova)
    first, then = (await ajar("trace", MOTIF)).stdout.splitlines()
    assert first.endswith(f"it came from operator Grace by the path forced_seed: What of {MOTIF}?")
    assert "it was said by executive in turn 1" in then


async def test_a_motif_is_traced_to_the_sender_of_a_letter_once_she_has_opened_it(nova, script):
    await write(nova.db, "Ada", f"Have you seen {MOTIF}?")
    await play(nova, "OPEN mailbox")
    assert await traced(nova.db, MOTIF) == []
    script.replies(f"Yes, {MOTIF} is mine.")
    await play(nova, "PASS")
    first, then = await traced(nova.db, MOTIF)
    assert (first.author, first.path, first.number) == ("Ada (letter 1)", "letter", 2)
    assert (then.author, then.path) == ("executive", None)


async def test_a_motif_is_traced_to_whoever_wrote_the_item_on_a_channel(her_db, home, script):
    nova = make_nova(her_db, home, script, Culture())
    await play(nova, "OPEN culture")
    await she_takes_it_up(nova)
    first, then = json.loads((await ajar("trace", MOTIF, "--json")).stdout)
    assert (first["author"], first["path"], first["number"]) == ("Lin", "opened", 2)
    assert then["author"] == "executive"


async def test_her_own_words_stay_hers_when_an_operator_pastes_them_back(nova):
    await she_takes_it_up(nova)
    async with nova.db.write() as tx:
        await force.replace_seed(tx, MOTIF, force.Signature("Grace", "It was good."))
    assert [seen.author for seen in await traced(nova.db, MOTIF)] == ["executive", "operator Grace"]


async def test_the_excerpt_of_a_long_text_holds_the_phrase(nova, script):
    script.thinks("Before. " * 100 + MOTIF + " After." * 100)
    await play(nova, "PASS")
    (seen,) = await traced(nova.db, MOTIF.upper())
    assert MOTIF in seen.excerpt
    assert len(seen.excerpt) <= 201


@pytest.mark.parametrize(
    ("phrase", "found"),
    [
        ('"lantern under', True),
        ("lantern, under: the (ice)", True),
        ("lantern\0under", True),
        ("lantern OR nothing", False),
        ("lantern NOT nothing", False),
        ("NEAR(lantern ice)", False),
        ("text:lantern", False),
        ("lant*", False),
        ("ice the under", False),
        ('"""', False),
        ("%", False),
        ("'); DROP TABLE texts; --", False),
    ],
)
async def test_search_syntax_is_only_text(nova, phrase, found):
    await she_takes_it_up(nova)
    assert bool(await traced(nova.db, phrase)) == found


@pytest.mark.parametrize(
    ("said", "phrase", "near_miss"),
    [
        ("Фонарь подо льдом горит.", "фонарь подо льдом", "фонарь над"),
        ("أرى الفانوس تحت الجليد", "الفانوس تحت", "الفانوس فوق"),
        ("我看见冰下的灯笼了。", "冰下的灯笼", "冰上的灯笼"),
        ("氷の下のランタンを見た", "ランタン", "ラジオ"),
        ("얼음 아래 등불을 보았다", "아래 등불", "위 등불"),
        ("ฉันเห็นโคมไฟใต้น้ำแข็ง", "โคมไฟ", "โคมแดง"),
        ("यह किताब मेरी है", "किताब", "कातिब"),
        ("A lantern 🏮❄ again", "🏮❄", "❄🏮"),
        ("Un café gelé", "cafe\u0301 gele\u0301", "thé gelé"),
    ],
)
async def test_a_phrase_is_found_in_any_script(nova, script, said, phrase, near_miss):
    script.thinks(said)
    await play(nova, "PASS")
    assert [seen.excerpt for seen in await traced(nova.db, phrase)] == [said]
    assert await traced(nova.db, near_miss) == []


@pytest.mark.parametrize("phrase", ["", " \n\t", "x" * (PHRASE_CHARACTERS + 1)], ids=len)
async def test_an_empty_or_endless_phrase_is_refused(db, phrase):
    with pytest.raises(UsageError, match="Give a phrase of 1 to 500 characters"):
        await traced(db, phrase)


async def test_the_command_tells_a_phrase_never_seen_from_no_phrase():
    unseen, empty = await ajar("trace", MOTIF), await ajar("trace", "")
    assert (unseen.returncode, unseen.stdout) == (
        0,
        "No prompt and no output has held that phrase.\n",
    )
    assert (empty.returncode, empty.stdout) == (2, "")
    assert empty.stderr.startswith("Give a phrase")
