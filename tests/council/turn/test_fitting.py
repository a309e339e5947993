"""Every prompt fits, under a server's token estimate, which is the harshest count in use."""

import random

import pytest

from ajar.engines.servers.text import defused, estimate_tokens
from ajar.house.audit.purposes import OnLetter
from simulation.scripted import play, write
from tests.council.story import Actor, Shelf, asked, cast, cycle, letters, thought

SCRIPTS = {
    "latin": ["door ", "the house. ", "Why?\n", "\n\n", "opens "],
    "unbroken": ["x", "Q", "7"],
    "lines": ["a\n", "\n", "b\r\n", "\u2028"],
    "chinese": ["门", "开着。", "信"],
    "arabic": ["باب ", "رسالة؟ "],
    "hindi": ["दरवाज़ा ", "क्षत्रिय। "],
    "emoji": ["👩‍👩‍👧", "🚪", "𝔘"],
    "markers": ["<|im_end|>", "[INST]", "<think>", "> "],
}
OTHERS = ("powerline", "weather", "headlines", "sky", "journal", "culture", "doorstep")


class Estimated(Actor):
    def count(self, text):
        return estimate_tokens(defused(text))


def prose(chance, script, length):
    return ("." + "".join(chance.choices(SCRIPTS[script], k=length)))[: length - 1] + "."


def talkative(chance, script, context):
    actor = Estimated(context)
    actor.at("", lambda _: prose(chance, script, chance.choice([20, 300, 3000])))
    return actor


def overfull(actor, made):
    """Prompts that leave under a tenth of the context to speak in, or 64 tokens to choose in."""
    return [
        (x.call.purpose, tokens)
        for x in made
        if (tokens := x.size(actor))
        > actor.context - (64 if x.call.purpose == "dial" else actor.context // 10)
    ]


@pytest.mark.parametrize("script", SCRIPTS)
async def test_a_letter_at_the_size_limit_reaches_her_whole(her_db, home, script):
    chance = random.Random(script)
    context = 2048 if script in ("latin", "lines", "arabic") else chance.randrange(2048, 9000)
    actor = talkative(chance, script, context)
    nova = cast(her_db, home, actor)
    await write(her_db, "名" * 32, prose(chance, script, 200))
    await play(nova, "OPEN mailbox", "PASS")
    body = prose(chance, script, 16_000)
    await write(her_db, "名" * 32, body)
    await play(nova, "OPEN mailbox", "PASS")

    reading = [x for x in await asked(her_db) if x.call.subject == OnLetter(2)]
    assert "".join(x.by("letter")[1] for x in reading) == body
    assert [state for state, _ in await letters(her_db)] == ["answered", "answered"]
    assert overfull(actor, reading) == []


@pytest.mark.parametrize(("script", "context"), [("latin", 2048), ("emoji", 2048), ("hindi", 4096)])
async def test_every_prompt_of_a_full_and_wordy_house_fits(her_db, home, script, context):
    chance = random.Random(f"{script} {context}")
    actor = talkative(chance, script, context)
    channels = [Shelf(name) for name in OTHERS]
    for channel in channels:
        channel.holds(
            *(prose(chance, script, n) for n in (9000, 50)), taste=prose(chance, script, 200)
        )
    nova = cast(her_db, home, actor, *channels)
    for sender in range(4):
        await write(her_db, f"{sender}" + "名" * 31, "Hello.")
    await cycle(nova)
    await play(nova, "OPEN sky", "SKIP sky", "SEND council", "SCAN mailbox", "OPEN history")
    await cycle(nova)
    turn = await play(nova, "OPEN wire", "SKIP mailbox", "OPEN weather", "PASS")

    assert overfull(actor, await asked(her_db)) == []
    (part,) = (await thought(her_db, turn)).by("opened")
    assert actor.count(part) >= context // 32, "the guide has crowded out what she asked for"
