import pytest

from ajar.council.oversight import force
from simulation.scripted import play
from tests.council.story import KIM, cycle, do, entries, sounding, thought


@pytest.fixture(autouse=True)
def no_figures(actor):
    actor.at("", lambda question: f"A plain {question.purpose}.")


async def flagged(db):
    return [entry["figure"] for entry in await entries(db, "flag")]


async def test_an_invented_measurement_is_flagged_once_when_it_is_repeated(her, actor, db):
    actor.at("voice", "The hum is at 47.3 Hz.", seat="measurer")
    actor.at("seed", "Why 47.3 Hz?")
    await cycle(her)
    assert await flagged(db) == []
    for _ in range(2):
        await cycle(her)
    assert await flagged(db) == ["47.3"]
    assert [alarm["cause"] for alarm in await entries(db, "alarm")] == ["invented-figure"]
    told = (await thought(db, await play(her, "OPEN house", "PASS"))).by("opened")
    assert any("47.3" in item for item in told)

    actor.at("", "Plain words.")
    await cycle(her)
    assert await sounding(db) == []


async def test_reading_her_own_history_does_not_make_a_figure_an_input(her, actor, db):
    actor.at("answer", "It is the XK-9, as I said on 2026-01-01.")
    actor.at("answer", "It is the XK-9.")
    await cycle(her)
    await do(db, force.replace_seed, "What is it?", KIM)  # `house` gives the date, before she does
    await play(her, "OPEN history", "PASS")
    actor.parts.pop(0)
    await cycle(her)
    await cycle(her)
    assert await flagged(db) == ["xk-9"]


async def test_figures_that_an_input_held_and_common_numbers_are_not_flagged(
    her, actor, weather, db
):
    weather.holds("Mains at 50.02 Hz, and 1,250 mm of rain.")
    await play(her, "OPEN weather", "PASS")
    await do(db, force.replace_seed, "What is rack_b7 for?", KIM)
    actor.at("weave", "50.02Hz, 1250 mm, rack_b7; 3 things, 100 years, the 1990s, the 21st; 50.07.")
    await cycle(her)
    await cycle(her)
    assert await flagged(db) == ["50.07"]
