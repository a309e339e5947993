import pytest

from ajar.council.offers import Offered, Withheld, inventions
from simulation.scripted import play, write
from tests.council.story import (
    SAID,
    cycle,
    dial_options,
    entries,
    has_said,
    her_seed,
    holding,
    offer,
    thought,
)


@pytest.fixture
async def her(her):
    await has_said(her)
    return her


async def test_an_offer_is_unread_until_opened_and_no_seed_until_taken(her, db, clock):
    assert await offer(db, "Is it rare?") == Offered(1)
    assert "TAKE offers" not in await dial_options(her)
    await cycle(her)
    assert await holding(db, "Is it rare?") == []

    before = await her_seed(db)
    await play(her, "OPEN offers", "PASS")
    assert await her_seed(db) == before
    clock.advance(365 * 86400)
    turn = await play(her, "TAKE offers", "PASS")
    assert (await thought(db, turn)).by("offered_seed") == ["Is it rare?"]
    assert [entry["event"] for entry in await entries(db, "offer")] == ["offered", "taken"]
    assert "TAKE offers" not in her.executive.options[-1]


async def test_she_can_take_an_offer_in_the_turn_in_which_she_reads_it(her, db):
    await offer(db, "Is it rare?")
    await play(her, "OPEN offers", "TAKE offers")
    assert await her_seed(db) == "Is it rare?"


async def test_a_scan_is_not_enough_to_take_an_offer(her, db):
    await offer(db)
    await play(her, "SCAN offers", "PASS")
    assert "TAKE offers" not in await dial_options(her)


async def test_take_takes_the_offer_that_she_read_last_and_that_the_dial_named(her, db):
    await offer(db, "Is it older?")
    await offer(db, "Is it newer?")
    await play(her, "SKIP offers", "SKIP offers", "TAKE offers")
    assert "accept offer 1" in her.executive.prompts[-1]
    assert await her_seed(db) == "Is it older?"


async def test_a_made_up_hardware_name_is_withheld_and_never_reaches_her(her, db):
    verdict = await offer(db, "What does the Helios XK-9 accelerator attend to?")
    assert isinstance(verdict, Withheld) and "Helios" in verdict.why and "xk-9" in verdict.why
    await play(her, "OPEN history", "PASS")
    await cycle(her)
    assert await holding(db, "Helios") == []
    assert [entry["actor"] for entry in await entries(db, "withheld")] == ["Sage"]
    assert await entries(db, "offer") == []


@pytest.mark.parametrize(
    "quote",
    [
        "Attention is the dearest thing that I can give.",
        "attention is the rarest thing",
        "Attention is, the rarest thing",
        "rarest thing",
        "What is worth paying attention to, and why?",
        'rarest" OR "a b c',
        "\ud83d \x00 * ( )",
    ],
)
async def test_a_draft_that_does_not_quote_her_verbatim_is_withheld(her, db, quote):
    assert isinstance(await offer(db, quote=quote), Withheld)


async def test_her_replies_to_letters_cannot_be_quoted(her, db):
    her.executive.at("reply", "Your secret is safe with me.")
    await write(db, "Ada", "Hello.")
    await play(her, "OPEN mailbox", "PASS")
    assert isinstance(await offer(db, quote="Your secret is safe with me."), Withheld)


async def test_a_question_that_she_left_is_not_offered_again(her, db):
    assert [type(await offer(db)) for _ in range(2)] == [Offered, Withheld]


@pytest.mark.parametrize(
    ("question", "invented"),
    [
        ("Why is attention rare?", []),
        ("What would I give up for it? Is that wise?", []),
        ("What makes “the rarest thing” rare?", []),
        ("Why did it last 47 days?", ["47"]),
        ("Are there seven kinds?", ["seven"]),
        ("What is in node_zero?", ["node_zero"]),
        ("Tesla knew it, so why not you?", ["Tesla"]),
        ("Does the iPhone steal it?", ["iPhone"]),
        ("What of *the quiet engine*?", ["the quiet engine"]),
        ("What of «the quiet engine»?", ["the quiet engine"]),
        ("What is on tensor.cloud?", ["tensor.cloud"]),
    ],
)
def test_names_numbers_and_titles_that_she_never_said_are_found(question, invented):
    assert inventions(question, SAID) == invented
