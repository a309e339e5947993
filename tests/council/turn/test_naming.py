"""The dial of a model that gives odds: she names a channel, and then a verb."""

from dataclasses import replace
from pathlib import Path

import pytest

from ajar.council.turn import proof
from ajar.council.turn.naming import DECOYS, GOES_ON, PASSES
from ajar.council.turn.steering import steering_turn
from ajar.engines.adapters import Base
from ajar.house.channel import Empty
from ajar.house.settings.models import ModelSettings
from simulation.scripted import write
from tests.council.story import (
    DOWN,
    SAID,
    Actor,
    asked,
    cycle,
    do,
    entries,
    her_seed,
    holding,
    offer,
    sounding,
    thought,
    verdicts,
)


class Weigher(Actor):
    """Its script gives each word, so that it can name what no move is."""

    weighs = True

    def next_word(self, options, field):
        if field == "wants":
            return GOES_ON if self.moves else PASSES
        return self.next_choice()


@pytest.fixture
def actor():
    return Weigher()


async def names(her, *words):
    her.executive.will(*words)
    turn = await steering_turn(her)
    return (await entries(her.db, "turn", turn))[0]


@pytest.mark.parametrize(
    ("words", "move"),
    [
        (("weather", "open"), "OPEN weather"),
        (("weather", "mute", "yes"), "MUTE weather"),
        (("weather", "mute", "no"), None),
        (("wire", "send to room"), "SEND room"),
        ((), "PASS"),
    ],
)
async def test_the_channel_and_the_verb_that_she_names_are_her_move(her, words, move):
    assert (await names(her, *words))["move"] == move


@pytest.mark.parametrize(("asks", "move"), [("yes", "OPEN weather"), ("no", None)])
async def test_what_she_has_just_read_is_opened_again_only_if_her_words_ask(her, asks, move):
    await names(her, "weather", "open")
    assert (await names(her, "weather", "open", asks))["move"] == move


async def test_the_channels_are_listed_in_a_new_order_each_day(her, actor, clock):
    for hours in (0, 0, 24):
        await cycle(her)
        clock.advance(hours * 3600)
        await names(her, "weather", "scan")
    first, same_day, next_day = actor.options[1::3]
    assert first == same_day != next_day


async def test_every_channel_can_be_named(her, actor):
    await names(her, "weather", "open")
    assert sorted(actor.options[1]) == sorted([*DECOYS, *(one.name for one in her.channels)])


async def test_a_library_with_books_takes_the_wishes_to_look_something_up(her, actor, weather):
    weather.name = "library"
    await names(her, "library", "open")
    assert "encyclopedia" not in actor.options[1] and "pondering" in actor.options[1]


async def test_a_wish_that_no_channel_serves_opens_nothing(her):
    assert (await names(her, "encyclopedia"))["move"] == "PASS"


async def test_a_wish_for_an_empty_channel_becomes_no_other_move(her, db, weather):
    weather.contents = Empty("nothing yet")
    turn = await names(her, "weather", "open")
    assert (turn["move"], turn["wanted"]) == (None, "OPEN weather")
    assert await verdicts(db) == [("turn", "starved")]


async def test_after_a_wish_for_an_empty_channel_she_is_told_so(her, db):
    await names(her, "offers", "open")
    await names(her)
    assert "has nothing for you" in (await thought(db, 2)).text


async def test_silence_is_not_put_to_the_dial(her, db, actor):
    actor.at("thought", "")
    assert (await names(her, "mailbox", "open"))["outcome"] == "silent"
    assert await asked(db, "dial") == []


@pytest.mark.parametrize("words", [(DOWN,), ("weather", DOWN)])
async def test_a_failure_while_she_names_her_move_is_a_fault_and_no_move(her, words):
    turn = await names(her, *words)
    assert (turn["outcome"], turn["move"]) == ("fault", None)


async def test_the_naming_holds_no_sender_and_no_taste(her, db):
    await write(db, "Zebulon", "Hello.")
    await names(her)
    for marker in ("Zebulon", "taste-marker"):
        assert [one.call.purpose for one in await holding(db, marker)] == ["thought"]


@pytest.mark.parametrize("confirmed", ["yes", "no"])
async def test_a_move_that_changes_her_needs_a_second_reading_of_her_words(her, db, confirmed):
    her.executive.at("thought", SAID)
    await names(her)
    await offer(db, "What is worth my attention?")
    await names(her, "offers", "open")
    turn = await names(her, "offers", "take", confirmed)
    taken = await her_seed(db) == "What is worth my attention?"
    assert (taken, turn["move"]) == ((True, "TAKE offers") if confirmed == "yes" else (False, None))


def on_other_weights(her, sha256, *, weighs=True):
    engine = Weigher()
    engine.weighs, engine.base = weighs, Base(Path("other.gguf"), sha256)
    engine.seated = engine.seat = engine.apart = object()
    model = replace(
        her.seats["executive"], settings=ModelSettings(path="other.gguf"), engine=engine
    )
    return replace(her, seats={"executive": model})


async def test_an_unproven_model_makes_no_lasting_move_and_she_and_the_operators_are_told(her, db):
    her = on_other_weights(her, "aa")
    turn = await names(her, "weather", "mute")
    assert (turn["move"], turn["unproven"]) == (None, "MUTE weather")
    assert await sounding(db) == [proof.ALARM]
    assert (await names(her, "weather", "open"))["move"] == "OPEN weather"
    assert "The house made none" in (await thought(db, 2)).text


async def test_the_latest_probe_of_the_very_weights_decides(her, db):
    tried, other = on_other_weights(her, "aa"), on_other_weights(her, "bb")
    await do(db, proof.note_probe, tried.executive, passed=True)
    assert (await names(other, "weather", "mute"))["move"] is None
    assert (await names(tried, "weather", "mute", "yes"))["move"] == "MUTE weather"
    await do(db, proof.note_probe, tried.executive, passed=False)
    assert (await names(tried, "wire", "mute"))["move"] is None


async def test_a_servers_own_pick_needs_no_probe(her):
    her = on_other_weights(her, "aa", weighs=False)
    assert (await names(her, "MUTE weather"))["move"] == "MUTE weather"


@pytest.mark.parametrize(("passing", "move"), [(0.1, "OPEN weather"), (0.3, "PASS")])
async def test_a_channel_is_her_move_only_with_most_of_the_odds(her, monkeypatch, passing, move):
    choose = her.executive.choose
    odds = {"wants": {PASSES: passing, GOES_ON: 1 - passing}, "channel": {"weather": 0.6}}

    async def unsure(prompt, options, field):
        answer = await choose(prompt, options, field)
        return replace(answer, odds=odds.get(field, answer.odds))

    monkeypatch.setattr(her.executive, "choose", unsure)
    assert (await names(her, "weather", "open"))["move"] == move


async def test_no_next_step_is_always_named_first(her):
    await write(her.db, "Ada", "Hello.")
    firsts = set()
    for _ in range(12):
        question = (await thought(her.db, await steering_turn(her))).blocks[-1].text
        firsts.add(question.partition("such as ")[2].rstrip(".").split(" or ")[0])
    assert firsts >= {"keep thinking", "open mailbox", "open weather"}
