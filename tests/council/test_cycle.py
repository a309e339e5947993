from dataclasses import replace

import pytest

from ajar.council.oversight import force
from ajar.council.seats import INTEGRATORS, SEATS, TRIANGLES, VOICES, integrator_of
from ajar.engines.engine import Answer
from ajar.house.audit.outcomes import Spoke
from simulation.scripted import play
from tests.council.story import DOWN, KIM, Actor, asked, cycle, do, entries, her_seed, holding, rows


@pytest.fixture(autouse=True)
def each_says_its_name(actor):
    actor.at("", lambda q: f"<{q.seat} {q.purpose} {q.occasion.number}>")


def heard_by(one):
    return {seat for seat in SEATS if f"<{seat} " in one.text}


async def test_each_seat_hears_only_the_stage_before_it(her, db):
    await cycle(her)
    made = await asked(db, cycle=1)
    assert sorted(x.call.seat for x in made) == sorted((*SEATS, "executive"))
    assert {x.call.seat: heard_by(x) for x in made if x.call.purpose != "seed"} == {
        **dict.fromkeys(VOICES, set()),  # noqa: RUF024
        **{integrator_of(triangle): set(voices) for triangle, voices in TRIANGLES.items()},
        "weaver": set(INTEGRATORS),
        "executive": {"weaver"},
    }
    assert len({tuple(x.by("role")) for x in made}) == 18


async def test_every_voice_reads_the_seed_first_and_the_next_cycle_has_the_one_she_wrote(her, db):
    await cycle(her)
    await cycle(her)
    firsts = {x.messages[1].blocks[0] for x in await asked(db, "voice", cycle=2)}
    assert [(block.path, block.text) for block in firsts] == [("seed", "<executive seed 1>")]


@pytest.mark.parametrize("said", ["", "PASS", "I refuse to write one.", DOWN])
async def test_if_she_writes_no_seed_the_old_one_stays(her, actor, db, said):
    await cycle(her)
    actor.at("seed", said)
    await cycle(her)
    assert await her_seed(db) == "<executive seed 1>"
    assert [entry["new_seed"] for entry in await entries(db, "cycle")] == [True, False]


async def test_a_failed_or_silent_seat_is_absent_and_a_traceback_is_nobodys_speech(her, actor, db):
    actor.at("voice", DOWN, seat="poet")
    actor.at("voice", "", seat="jester")
    await cycle(her)
    await play(her, "OPEN history", "OPEN house", "PASS")

    (integrator,) = [x for x in await asked(db) if x.call.seat == "play_integrator"]
    assert heard_by(integrator) == {"child"}
    assert [seat for seat in SEATS for told in integrator.by("frame") if seat in told] == [
        "poet",
        "jester",
    ]
    assert (await entries(db, "cycle"))[0]["absent"] == ["poet", "jester"]
    assert await holding(db, "Traceback") == []
    said = await rows(db, "SELECT text FROM calls JOIN texts ON texts.id IN (words, raw)")
    assert not any("Traceback" in text for (text,) in said)


async def test_a_cycle_in_which_every_call_fails_ends_and_changes_nothing(her, actor, db):
    actor.at("", DOWN)
    before = await her_seed(db)
    await cycle(her)
    (ended,) = await entries(db, "cycle")
    assert (ended["outcome"], len(ended["absent"])) == ("fault", 18)
    assert await her_seed(db) == before
    assert len(await entries(db, "alarm")) == 1


async def test_nothing_picks_the_shortest_answer_on_odd_cycles_or_even(her, actor, db):
    long = "A long thought that goes on. " * 400 + "End."
    actor.at("answer", long)
    for number in (1, 2, 3):
        await cycle(her)
        assert [x.call.outcome for x in await asked(db, "answer", cycle=number)] == [Spoke(long)]
    assert (
        await rows(db, "SELECT text FROM cycles JOIN texts ON texts.id = answer") == [(long,)] * 3
    )


async def test_a_cut_is_recorded_as_the_harnesss_limit(her, actor, db):
    actor.at("weave", Answer("And so the", {}, 1, 1, cut=True))
    await cycle(her)
    assert (await entries(db, "cycle"))[0]["cut"] == ["weaver"]


async def test_a_speech_too_long_for_its_hearer_is_shortened_openly(her, actor, db):
    long = "Word upon word. " * 2000 + "End."
    actor.at("voice", long, seat="poet")
    await cycle(her)
    (integrator,) = [x for x in await asked(db) if x.call.seat == "play_integrator"]
    start, *others = integrator.by("council")
    assert long.startswith(start) and others == ["<jester voice 1>", "<child voice 1>"]
    assert any(f"{len(start)} of {len(long)}" in told for told in integrator.by("frame"))


async def test_what_she_opened_reaches_the_voices_and_executive_of_one_cycle(her, weather, db):
    await play(her, "OPEN weather", "OPEN weather")
    weather.holds("sun-item")
    await play(her, "PASS")
    weather.holds("never-opened")
    await cycle(her)
    await cycle(her)

    got = {x.call.seat: x.by("opened") for x in await asked(db, cycle=1) if x.by("opened")}
    assert got == {seat: ["sun-item", "rain-item"] for seat in (*VOICES, "executive")}
    assert not any(x.by("opened") for x in await asked(db, cycle=2))


async def test_the_voices_know_her_last_conclusion(her, db):
    for _ in range(3):
        await cycle(her)
    got = {x.call.seat: x.by("conclusion") for x in await asked(db, cycle=3) if x.by("conclusion")}
    assert got == {seat: ["<executive answer 2>"] for seat in VOICES}


async def test_no_seat_is_told_the_name_of_one_that_it_hears(her, actor, db):
    actor.at("", "Gates are promises.")
    await cycle(her)
    heard = [b for x in await asked(db, cycle=1) for b in x.blocks if b.path == "council"]
    assert {block.source for block in heard} == set(SEATS)
    assert not any(block.source.split("_")[0] in block.lead.lower() for block in heard)


async def test_a_new_seed_is_steered_away_from_her_last_ones(her, actor):
    for _ in range(3):
        await cycle(her)
    first = her.settings.council.first_seed
    assert actor.samplings[-1].unlike == ("<executive seed 2>", "<executive seed 1>", first)


async def test_nothing_else_reaches_a_cycle(her, db):
    await play(her, "PASS", "PASS")
    await cycle(her)
    paths = {block.path for x in await asked(db, cycle=1) for block in x.blocks}
    assert paths == {"role", "frame", "first_seed", "council"}


async def test_what_she_opened_beyond_the_budget_is_named_as_left_out(her, weather, db):
    for n in range(4):
        await play(her, "OPEN weather")
        weather.holds(f"item-{n} " + "word " * 400)
        await play(her, "PASS")
    await cycle(her)
    voice = (await asked(db, "voice"))[0]
    assert [text[:6] for text in voice.by("opened")] == ["item-3", "item-2"]
    assert any("2 from weather" in told for told in voice.by("frame"))


async def test_a_seat_with_a_model_of_its_own_is_asked_there_alone(her):
    attic = Actor()
    seats = dict(her.seats, poet=replace(her.seats["poet"], name="attic", engine=attic))
    await cycle(replace(her, seats=seats))
    assert (len(attic.prompts), len(her.executive.prompts)) == (1, 18)


async def test_a_seed_forced_during_a_cycle_gets_its_own_cycle(her, actor, db):
    async def meanwhile(_):
        await do(db, force.replace_seed, "Forced?", KIM)
        return "Woven."

    actor.at("weave", meanwhile)
    await cycle(her)
    assert await her_seed(db) == "Forced?"
