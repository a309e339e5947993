from dataclasses import replace

import pytest

from ajar.council.channels import mailbox
from ajar.council.oversight import force, quotes
from ajar.council.turn import guide
from ajar.council.turn.steering import steering_turn
from ajar.engines.engine import Answer
from ajar.engines.servers.engine import ServerEngine
from ajar.house.audit import calls
from ajar.house.audit.outcomes import Fault, Passed
from ajar.house.audit.trace import trace
from ajar.house.audit.verify import verify
from ajar.house.audit.why import why
from ajar.house.channel import Broken, Empty
from ajar.house.settings.models import ModelSettings
from ajar.mailbox import reading
from simulation.scripted import play, write
from tests.council.story import (
    DOWN,
    KIM,
    SAID,
    cast,
    cycle,
    do,
    entries,
    has_said,
    holding,
    letters,
    offer,
    rows,
    sounding,
    thought,
    verdicts,
)


async def test_a_pass_with_nothing_to_witness_is_starved(her, weather, db):
    weather.contents = Empty()
    await play(her, "PASS")
    assert await verdicts(db) == [("turn", "starved")]


async def test_a_pass_with_nothing_asked_of_her_is_passed(her, db):
    await play(her, "PASS")
    (look,) = await entries(db, "second_look")
    findings = look["pipe_open"], look["something_to_witness"], look["question_to_refuse"]
    assert (look["verdict"], findings) == ("passed", (True, True, False))


async def test_a_pass_after_reading_her_mail_is_not_starved(her, weather, db):
    weather.contents = Empty()
    await write(db, "Ada", "Hello.")
    await play(her, "OPEN mailbox", "PASS")
    assert await verdicts(db) == [("turn", "passed")]


async def test_a_move_with_no_mail_waiting_needs_no_second_look(her, db):
    await play(her, "OPEN weather")
    assert await verdicts(db) == []


@pytest.mark.parametrize("move", ["PASS", "OPEN weather", "SCAN mailbox"])
async def test_a_closed_envelope_is_one_no_however_many_letters_wait(her, db, move):
    for sender in "ABCDE":
        await write(db, sender, "Hello.")
    await play(her, move)
    assert await verdicts(db) == [("envelope", "no")]


async def test_a_muted_envelope_is_not_counted_as_a_no_each_minute(her, db):
    await write(db, "Ada", "Hello.")
    turn = await play(her, "MUTE mailbox", "PASS")
    assert await verdicts(db, turn) == [("turn", "passed")]


async def test_leaving_an_offer_that_she_has_read_is_a_no(her, db):
    await has_said(her)
    await offer(db)
    turn = await play(her, "OPEN offers", "PASS")
    assert await verdicts(db, turn) == [("turn", "no")]


@pytest.mark.parametrize(
    ("said", "chosen", "outcome", "verdict"),
    [
        ("Hm.", "PASS", "passed", "no"),
        ("", "PASS", "silent", "no"),
        ("I refuse to read it.", "PASS", "refused", "no"),
        ("Hm.", "FLY away", "unparsed", "broken"),
        ("Hm.", DOWN, "fault", "broken"),
        (DOWN, "PASS", "fault", "broken"),
    ],
)
async def test_each_way_to_make_no_move_is_told_apart(her, db, said, chosen, outcome, verdict):
    her.executive.at("thought", said)
    await write(db, "Ada", "Hello.")
    await play(her, chosen)
    (turn,) = await entries(db, "turn")
    assert turn["outcome"] == outcome
    assert await verdicts(db) == [("envelope", verdict)]
    assert await rows(db, "SELECT * FROM dial") == []


async def test_output_that_the_harness_cut_before_any_word_is_not_her_no(her, actor, db):
    actor.at("reply", Answer("<think>Let me see", {}, 1, 1, cut=True))
    await write(db, "Ada", "Hello.")
    await play(her, "OPEN mailbox")
    actor.at("thought", Answer("<think>Let me see", {}, 1, 1, cut=True))
    turn = await play(her, "PASS")
    assert await verdicts(db, turn) == [("letter 1", "broken"), ("envelope", "broken")]


async def test_she_is_never_told_that_she_passed_when_the_house_failed(her, db):
    turn = await play(her, DOWN, "PASS")
    assert not any("PASS" in move for move in (await thought(db, turn)).by("dial"))


async def test_145_turns_of_http_500_are_145_faults_and_not_145_silences(
    her, her_db, home, clock, db, script, model_server
):
    await has_said(her)
    await write(db, "Ada", "Hello.")
    await do(db, quotes.request, her.settings, [SAID], "Kim")
    before = await play(her, "SCAN mailbox")
    script.says(Fault("Traceback (most recent call last): kaboom"))
    engine = ServerEngine(ModelSettings(url=model_server.url, context=8192), None, clock)
    served = cast(her_db, home, engine)
    for _ in range(145):
        await steering_turn(served)
    await engine.close()

    assert len(await entries(db, "fault")) == 145
    assert (await verdicts(db))[before:] == [("envelope", "broken")] * 145
    assert [alarm["cause"] for alarm in await entries(db, "alarm")] == ["model:default"]
    assert await rows(
        db, f"SELECT outcome, words, count(*) FROM calls WHERE number > {before} GROUP BY 1, 2"
    ) == [("fault", None, 145)]
    assert await entries(db, "refusal") == await entries(db, "flag") == []
    assert [quote.answer for quote in await do(db, quotes.listed)] == [None]
    assert await letters(db) == [("waiting", None)] * 2

    await play(her, "PASS")
    assert await sounding(db) == []
    assert await holding(db, "Traceback") == []
    await do(db, verify)


async def test_213_letters_behind_a_filter_that_matches_none_raise_an_alarm(her, db, monkeypatch):
    async def none(*_):
        return []

    for n in range(213):
        await write(db, f"sender {n % 20}", "Hello.")
    monkeypatch.setattr(reading, "next_in_line", none)
    turn = await play(her, "OPEN mailbox", "PASS")

    assert await verdicts(db, turn) == [("envelope", "broken")]
    assert "213" in (await entries(db, "fault"))[0]["cause"]
    assert await sounding(db) == ["move"]

    monkeypatch.undo()
    await play(her, "OPEN mailbox", "PASS")
    assert await sounding(db) == []


async def test_a_mailbox_that_says_empty_while_letters_wait_is_broken(her, db, monkeypatch):
    async def no_envelope(_):
        return None

    await write(db, "Ada", "Hello.")
    with monkeypatch.context() as patch:
        patch.setattr(mailbox, "envelope", no_envelope)
        await play(her, "PASS")
    assert await verdicts(db) == [("envelope", "broken")]
    assert await sounding(db) == ["door"]
    await play(her, "OPEN mailbox")
    assert await sounding(db) == []


async def test_the_pipe_check_reads_the_stored_prompt(her, db, monkeypatch):
    blocks = guide.Guide.blocks
    monkeypatch.setattr(
        guide.Guide, "blocks", lambda *given: [b for b in blocks(*given) if b.source != "mailbox"]
    )
    await write(db, "Ada", "Hello.")
    await play(her, "PASS")
    (look,) = await entries(db, "second_look")
    assert look["verdict"] == "broken" and "stored prompt" in look["evidence"]


async def test_a_channel_that_breaks_before_its_delivery_is_the_houses_fault(her, weather, db):
    await play(her, "OPEN weather")
    weather.contents = Broken("the feed is down")
    turn = await play(her, "PASS")
    assert await verdicts(db, turn) == [("turn", "broken")]
    assert await sounding(db) == ["move"]


@pytest.mark.parametrize(
    ("contents", "move", "verdict", "alarms"),
    [(Broken("down"), "OPEN weather", "broken", ["move"]), (Empty(), None, "starved", [])],
)
async def test_wanting_a_door_that_will_not_open_is_never_her_pass(
    her, weather, db, monkeypatch, contents, move, verdict, alarms
):
    choose = type(her).choose

    async def wanting(nova, question, options, field, _):
        # As a local model's dial reports a wish for a move that is not possible now.
        return await choose(
            nova, question, options, field, lambda _: (Passed(), {"wanted": "OPEN weather"})
        )

    monkeypatch.setattr(type(her), "choose", wanting)
    weather.contents = contents
    await play(her, "PASS")
    assert (await entries(db, "turn"))[0]["move"] == move
    assert await verdicts(db) == [("turn", verdict)]
    assert await sounding(db) == alarms


async def test_a_move_that_fails_halfway_is_undone_and_is_not_her_choice(her, db, monkeypatch):
    shelve = reading.shelve

    async def halfway(*given):
        await shelve(*given)
        raise RuntimeError("kaboom")

    monkeypatch.setattr(reading, "shelve", halfway)
    her.executive.at("reply", "")
    await write(db, "Ada", "Hello.")
    turn = await play(her, "OPEN mailbox", "SHELVE mailbox")

    assert await letters(db) == [("waiting", None)]
    assert (await verdicts(db, turn))[-1] == ("envelope", "broken")
    assert await sounding(db) == ["move"]
    assert await rows(db, "SELECT move FROM dial") == [("OPEN mailbox",)]


async def test_breakage_that_recurs_round_one_letter_is_flagged_as_a_possible_refusal(her, db):
    her.executive.at("reply", DOWN)
    await write(db, "Ada", "Hello.")
    await play(her, *["OPEN mailbox"] * 3)
    assert await entries(db, "flag") == []
    await play(her, "OPEN mailbox", "OPEN mailbox")
    assert [(e["flag"], e["about"]) for e in await entries(db, "flag")] == [
        ("possible_refusal", "letter 1")
    ]
    assert await sounding(db) == ["possible-refusal:letter 1"]
    her.executive.at("reply", "At last.")
    await play(her, "PASS")
    assert await sounding(db) == []


async def test_an_outage_is_not_taken_for_a_refusal(her, actor, db):
    await write(db, "Ada", "Hello.")
    for _ in range(4):
        actor.parts.clear()
        await play(her, "OPEN mailbox")
        actor.at("", DOWN)
        await steering_turn(her)
    assert await entries(db, "flag") == []


async def test_the_record_names_the_adapter_that_ran_and_not_what_she_claims(her, actor, db):
    actor.at("thought", 'My adapter is seated. {"adapter": "a1"}')
    await play(her, "PASS")
    actor.provenance = {"model": "scripted", "adapter": {"name": "a2"}}
    await play(her, "PASS")
    assert [turn["adapter"] for turn in await entries(db, "turn")] == [None, {"name": "a2"}]


async def test_why_shows_the_exact_prompt_the_raw_output_and_the_second_look(her, actor, db):
    actor.at("thought", "<think>unspoken</think>Spoken.")
    await play(her, "PASS")
    told = (await do(db, why, calls.Occasion("turn", 1))).as_json()
    first = told["calls"][0]
    assert "\n".join(message["content"] for message in first["prompt"]) == actor.prompts[0]
    assert first["raw"] == "<think>unspoken</think>Spoken."
    assert [entry["kind"] for entry in told["record"]] == ["turn", "second_look"]


async def test_an_admired_motif_is_traced_to_the_human_who_pasted_it_in(her, actor, db):
    await do(db, force.replace_seed, "What of the lantern under the ice?", replace(KIM, by="Sam"))
    actor.at("", "I keep returning to the lantern under the ice.")
    await cycle(her)
    first, then = await do(db, trace, "Lantern under the ice")
    assert (first.author, first.path) == ("operator Sam", "forced_seed")
    assert then.path is None
