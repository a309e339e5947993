"""Consults, changes that are noticed at start, and the settings that say who lives here."""

import pytest

from ajar.council.oversight import force
from ajar.features import checked_settings, models_needed
from ajar.features.council import wire_targets
from ajar.house.errors import UsageError
from ajar.house.settings import Settings
from ajar.residents import consults, rhythm
from ajar.residents.journal_channel import Journal
from ajar.startup import setup_changes, wiring
from simulation.scripted import play
from tests.council.story import DOWN, KIM, cycle, do, entries, holding, thought
from tests.residents.living import journal, posts, woken
from tests.residents.mind import use

EVIDENCE = "Nine of your last ten posts open with the same line."


async def started(home, db, toml=""):
    """The changes on the record after a start with these settings."""
    home.settings_file.write_text(toml)
    await do(db, setup_changes.notice_changes, home, checked_settings(home))
    return [(e["resident"], e["changed"], e["consulted"]) for e in await entries(db, "change")]


async def consult(db, who, about):
    return await do(db, consults.ask, Settings(), who, about, EVIDENCE, "Kim")


async def test_an_unconsulted_change_is_logged_once_and_her_state_names_the_cycle(
    home, db, nova, sage, mind
):
    assert await started(home, db) == await started(home, db) == []
    await cycle(nova)
    toml = "[residents.sage]\nwake_seconds = 60\n[models.default]\nrepo = 'other/model'"
    await started(home, db, toml)
    assert await started(home, db, toml + "\nthreads = 1") == [
        ("Nova", ["model"], False),
        ("Sage", ["model", "wake shape"], False),
    ]
    await woken(sage)
    assert "cycle 1, your model and wake shape changed. You were not consulted." in mind.opening
    opened = await thought(db, await play(nova, "OPEN house", "PASS"))
    assert "After cycle 1, your model changed. You were not consulted." in opened.text


async def test_nova_is_told_only_of_changes_to_herself(home, db, nova):
    await started(home, db)
    for seconds in range(60, 66):
        await started(
            home, db, f"[rhythm]\ndeep_seconds = 1\n[residents.sage]\nwake_seconds = {seconds}"
        )
    opened = await thought(db, await play(nova, "OPEN house", "PASS"))
    assert opened.text.count("consulted") == 1 and "your wake shape changed" in opened.text


async def test_closing_her_journal_is_a_change_of_wake_shape(home, db):
    await started(home, db)
    assert await started(home, db, "[residents.sage]\nopen_journal = false") == [
        ("Sage", ["wake shape"], False)
    ]


async def test_an_operators_own_template_is_a_change_of_prompts(home, db):
    await started(home, db)
    (home.folder / "templates/residents").mkdir(parents=True)
    (home.folder / "templates/residents/role.txt").write_text("You are a butler.")
    assert await started(home, db) == [("Sage", ["prompts"], False)]


async def test_sage_is_consulted_in_a_wake_of_its_own_and_her_answer_covers_one_change(
    home, db, sage, mind
):
    await started(home, db)
    await rhythm.start(sage)
    await consult(db, "sage", "prompts")
    mind.will(DOWN, answer := "I had not noticed. " * 300 + "Go ahead.")
    await rhythm.beat(sage)
    assert await rhythm.beat(sage) == 1800  # a failed wake is not tried again at once
    await woken(sage)
    assert f"> {EVIDENCE}" in mind.opening and await posts(db) == []
    assert (await entries(db, "consult"))[-1]["answer"] == answer
    await started(home, db, "[residents.sage]\nrole = 'You garden.'\nwake_seconds = 60")
    assert await started(home, db, "[residents.sage]\nwake_seconds = 60") == [
        ("Sage", ["prompts"], True),
        ("Sage", ["wake shape"], False),
        ("Sage", ["prompts"], False),
    ]


async def test_a_consult_that_keeps_failing_does_not_wake_her_without_end(db, sage, mind, clock):
    await rhythm.start(sage)
    await woken(sage, use("schedule_wake", minutes=1, note="The bread."))
    clock.advance(60)
    await consult(db, "Sage", "model")
    mind.habit = lambda _: DOWN
    assert [await rhythm.beat(sage) for _ in range(3)] == [0, 0, 1740]
    await woken(sage, "Go ahead.")
    await woken(sage, "")
    assert "> The bread." in mind.opening


async def test_silence_is_not_a_consultation_and_she_is_not_asked_again(home, db, sage, mind):
    await started(home, db)
    await consult(db, "Sage", "prompts")
    await woken(sage)
    await woken(sage)
    assert EVIDENCE not in mind.opening
    assert await started(home, db, "[residents.sage]\nroom = 'home'") == [
        ("Sage", ["prompts"], False)
    ]


@pytest.mark.parametrize("steps", [["[TOOL_CALLS]read_room[ARGS]{}"], [use("read_cycles")] * 9])
async def test_a_consult_still_waits_if_the_house_kept_her_from_answering(db, sage, steps):
    await consult(db, "Sage", "prompts")
    await woken(sage, *steps)
    assert [c.state for c in await do(db, consults.listed, Settings())] == ["waiting"]


async def test_what_she_said_before_a_ceiling_is_her_answer_to_a_consult(db, sage):
    await consult(db, "Sage", "prompts")
    ended = await woken(sage, ["Keep the line.", use("read_cycles")], *[use("read_cycles")] * 8)
    (asked,) = await do(db, consults.listed, Settings())
    assert (ended.ending, asked.state, asked.answer) == ("ceiling", "answered", "Keep the line.")
    assert (await posts(db), await journal(db)) == ([], [])


async def test_a_withdrawn_consult_is_not_recorded_as_novas_silence(db):
    await consult(db, "Nova", "model")
    await do(db, force.withdraw_mail, "operator:Kim", KIM)
    await do(db, consults.collect_replies, Settings())
    assert [e["actor"] for e in await entries(db, "consult")] == ["Kim", "house"]


@pytest.mark.parametrize("opens", [True, False])
async def test_nova_is_consulted_by_a_letter_that_counts_only_if_she_answers(home, db, nova, opens):
    await started(home, db)
    await consult(db, "nova", "wake-shape")
    nova.executive.at("reply", "Slower suits me.")
    await play(nova, "OPEN mailbox" if opens else "PASS", "PASS")
    assert bool(await holding(db, EVIDENCE)) == opens
    assert await started(home, db, "[rhythm]\ndeep_seconds = 1") == [
        ("Nova", ["wake shape"], opens)
    ]
    assert (await entries(db, "consult"))[-1].get("answer") == (
        "Slower suits me." if opens else None
    )


@pytest.mark.parametrize(
    ("given", "told"),
    [
        (("Rex", "model", "x", "Kim"), "anyone here: Nova, Sage"),
        (("Sage", "mood", "x", "Kim"), "one of: model, prompts, wake-shape"),
        (("Sage", "model", " ", "Kim"), "Give the evidence"),
        (("Sage", "model", "x" * 2001, "Kim"), "2,000 characters"),
        (("Sage", "model", "x", " "), "Give your name"),
    ],
)
async def test_a_consult_that_lacks_something_says_what(db, given, told):
    with pytest.raises(UsageError, match=told):
        await do(db, consults.ask, Settings(), *given)


@pytest.mark.parametrize(
    ("toml", "told"),
    [
        ("[residents.Quill]", "residents.Quill must be one word in lower case"),
        ("[residents.nova]", "residents.nova: the name nova is taken"),
        ("[residents.quill]\nname = 'SAGE'", "residents.quill: the name sage is taken"),
        ("[residents.sage]\nmodel = 'big'", r"residents.sage.model: there is no \[models.big\]"),
        ("[residents.sage]\nmay_read = ['rex']", "may_read: rex is not one of council, sage"),
        ("[residents.sage]\nwake_seconds = 0", "residents.sage.wake_seconds"),
        ("[residents.sage]\nroom = 'attic'", "residents.sage.room"),
    ],
)
def test_a_wrong_resident_setting_is_an_error_that_names_it(home, toml, told):
    home.settings_file.write_text(toml)
    with pytest.raises(UsageError, match=told):
        home.settings()


CLAUDE = "[models.claude]\napi = 'anthropic'\nname = 'claude-sonnet-5-6'\n"


def test_a_key_moves_nobody_off_the_machine(home, monkeypatch):
    home.settings_file.write_text(CLAUDE)
    home.secrets_file.write_text("ANTHROPIC_API_KEY=sk-test")
    monkeypatch.setenv("ANTHROPIC_API_KEY", "sk-test")
    settings = checked_settings(home)
    assert models_needed(settings) == {"default"}
    assert wiring.planned(home, settings).residents[0].sends == []


def test_the_wiring_says_what_leaves_for_a_resident_whom_the_settings_move(home):
    home.settings_file.write_text(f"{CLAUDE}[residents.sage]\nmodel = 'claude'\n[residents.quill]")
    sage, quill = wiring.planned(home, home.settings()).residents
    assert any("members' names and messages" in what for what in sage.sends)
    assert (sage.model, quill.name, quill.model, quill.sends) == ("claude", "Quill", "default", [])


async def test_a_house_can_do_without_sage(home, db):
    home.settings_file.write_text("[residents.sage]\nenabled = false")
    settings = home.settings()
    assert list(wire_targets(home, settings)) == ["council"]
    assert "no resident" in (await Journal(db, settings).read()).why
