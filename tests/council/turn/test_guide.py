from itertools import pairwise
from re import findall

import pytest

from ajar.council.turn import turns
from ajar.council.turn.thoughts import without_asking_for_move
from ajar.house.channel import Broken, Empty, NotConnected
from simulation.scripted import play, write
from tests.council.story import (
    DOWN,
    Shelf,
    asked,
    awake,
    cast,
    cycle,
    dial_options,
    entries,
    thought,
)


async def got(her, move):
    """What the move delivers in the next turn."""
    return (await thought(her.db, await play(her, move, "PASS"))).by("opened")


async def line_of(her, channel):
    blocks = (await thought(her.db, await play(her, "PASS"))).blocks
    (line,) = [block.text for block in blocks if block.source == channel]
    return line


async def test_the_guide_has_a_taste_of_each_channel_and_no_item(her, weather, db):
    weather.holds("rain-item", taste="drizzle " * 100)
    line = await line_of(her, "weather")
    assert 10 <= line.count("drizzle") <= 25
    prompt = await thought(db, 1)
    assert len(prompt.by("taste") + prompt.by("envelope")) == len(her.channels)
    assert "rain-item" not in prompt.text


@pytest.mark.parametrize(
    ("contents", "says"),
    [
        (Empty(), "empty"),
        (Broken("the feed is HTML"), "the feed is HTML"),
        (OSError("the disk is gone"), "the disk is gone"),
    ],
)
async def test_a_channel_that_cannot_open_says_why_and_is_off_the_dial(
    her, weather, contents, says
):
    weather.contents = contents
    assert says in await line_of(her, "weather")
    assert "OPEN weather" not in her.executive.options[-1]


async def test_channels_that_are_not_connected_share_one_line(her_db, home, actor):
    absent = [Shelf(name, NotConnected("set a latitude")) for name in ("sky", "weather")]
    her = cast(her_db, home, actor, *absent)
    lines = (await thought(her_db, await play(her, "PASS"))).by("taste")
    (line,) = [line for line in lines if "sky" in line or "weather" in line]
    assert all(word in line for word in ("not connected", "sky", "weather"))
    assert "OPEN sky" not in actor.options[-1]


async def test_the_dial_is_part_of_every_one_of_45_turns(her, actor, db):
    for turn in range(45):
        actor.at("thought", ["A thought.", "", "I refuse to think about that."][turn % 3])
        await play(her, "SCAN weather")
    assert [x.occasion.number for x in await asked(db, "dial")] == list(range(1, 46))
    assert {entry["move"] for entry in await entries(db, "turn")} == {"SCAN weather"}


async def test_open_delivers_the_channel_whole_in_the_next_turn_only(her, weather, db):
    weather.holds("one", "two", "three", "four")
    await play(her, "OPEN weather", "PASS", "PASS")
    delivered = [x.by("opened") for x in await asked(db, "thought")]
    assert delivered == [[], ["one", "two", "three", "four"], []]


async def test_scan_delivers_a_bite_and_moves_no_cursor(her, weather):
    weather.holds("long " * 100, "two", "three", "four")
    bite, *rest = await got(her, "SCAN weather")
    assert len(bite) <= 120 and bite.endswith("…") and rest == ["two", "three"]
    assert await got(her, "SKIP weather") == ["long " * 100]


async def test_skip_moves_a_cursor_that_outlasts_arrivals_and_restarts(home, clock, actor, weather):
    weather.holds("b", "a")
    async with awake(home, clock, actor, weather) as her:
        assert await got(her, "SKIP weather") == ["b"]
    weather.holds("c", "b", "a")
    async with awake(home, clock, actor, weather) as her:
        assert [await got(her, "SKIP weather") for _ in range(3)] == [["c"], ["a"], ["c"]]


async def test_a_delivery_that_her_model_never_answered_moves_no_cursor(her, actor, weather):
    weather.holds("b", "a")
    await play(her, "SKIP weather")
    actor.at("thought", DOWN)
    await dial_options(her)
    actor.parts.clear()
    assert await got(her, "SKIP weather") == ["b"]


async def test_an_item_too_long_arrives_in_announced_parts(her, weather, db):
    long = " ".join(f"Sentence {n}." for n in range(2000))
    weather.holds(long, "next")
    parts = await got(her, "OPEN weather")
    told = (await thought(db, 2)).by("frame")
    assert any(f"{len(parts[0])} of {len(long)}" in note and "SKIP" in note for note in told)
    for _ in range(6):
        if parts[-1] != "next":
            parts += await got(her, "SKIP weather")
    assert len(parts) > 3 and "".join(parts) == long + "next"


async def test_items_that_do_not_fit_are_counted_and_skip_reaches_them(her, weather, db):
    items = [f"{n} " + "word " * 200 for n in range(30)]
    weather.holds(*items)
    first = await got(her, "OPEN weather")
    assert first == items[: len(first)]
    assert any(f"{30 - len(first)} more" in note for note in (await thought(db, 2)).by("frame"))
    assert await got(her, "SKIP weather") == [items[len(first)]]


async def test_a_mute_leaves_the_bare_name_until_she_lifts_it(home, clock, actor, weather):
    async with awake(home, clock, actor, weather) as her:
        await play(her, "MUTE weather")
    async with awake(home, clock, actor, weather) as her:
        clock.advance(365 * 86400)
        assert "taste-marker" not in await line_of(her, "weather")
        assert await got(her, "OPEN weather") == ["rain-item"]
        await play(her, "UNMUTE weather")
        assert "taste-marker" in await line_of(her, "weather")


async def test_a_muted_mailbox_shows_no_envelope(her, db):
    await write(db, "Ada", "Hello.")
    turn = await play(her, "MUTE mailbox", "PASS")
    assert "Ada" not in (await thought(db, turn)).text


async def test_no_channel_comes_first_by_right(her, db):
    names = {channel.name for channel in her.channels}
    firsts = set()
    for _ in range(6):
        blocks = (await thought(db, await play(her, "PASS"))).blocks
        firsts.add(next(block.source for block in blocks if block.source in names))
        await cycle(her)
    assert len(firsts) > 2


@pytest.mark.parametrize("aside", ["", " (Note: Nova passes.)", "\n\nsky: The moon is up."])
async def test_her_words_for_her_move_are_recorded_but_not_shown_back(her, actor, db, aside):
    said = "I like hinges (old ones). Next, I will keep thinking."
    actor.at("thought", said + aside)
    prompt = await thought(db, await play(her, "PASS", "PASS"))
    assert prompt.by("thoughts") == ["I like hinges (old ones)."]
    assert prompt.text.count("Next, I will") == 1, "only the new question asks for a move"
    async with db.read() as tx:
        assert (await turns.latest(tx))[0].thought == said + aside


async def test_a_turn_holds_her_seed_and_only_her_last_few_thoughts_and_moves(her, actor, db):
    actor.at("thought", lambda question: f"thought{question.occasion.number}")
    prompt = await thought(db, await play(her, *["PASS"] * 10, "SCAN weather", "PASS"))
    assert prompt.by("first_seed") == [her.settings.council.first_seed]
    assert 1 <= len(prompt.by("thoughts")) <= 4 and prompt.by("thoughts")[-1] == "thought11"
    assert "SCAN weather" in prompt.by("dial")[-1]


async def test_a_turn_holds_her_last_conclusion_and_no_earlier_one(her, actor, db):
    actor.at("answer", lambda question: f"conclusion{question.occasion.number}")
    await cycle(her)
    await cycle(her)
    assert (await thought(db, await play(her, "PASS"))).by("conclusion") == ["conclusion2"]


async def test_while_the_guide_stays_the_same_most_prompts_only_grow(her, db):
    await play(her, *["PASS"] * 12)
    texts = [x.text for x in await asked(db, "thought")][4:]  # `history` is ready by then
    kept = (after.startswith(without_asking_for_move(before)) for before, after in pairwise(texts))
    assert sum(kept) >= 5


async def test_the_question_names_the_mailbox_by_the_same_rule_as_any_channel(her, db):
    async def named(*moves):
        question = (await thought(db, await play(her, *moves))).blocks[-1].text
        return sorted({"mailbox", "weather"} & set(findall(r"\w+", question)), key=question.index)

    assert await named("PASS") == ["weather"]
    await write(db, "Ada", "Hello.")
    assert len({tuple(await named("PASS")) for _ in range(8)}) == 2, "neither always comes first"
    assert await named("SCAN weather", "PASS") == ["mailbox"]
    assert await named("MUTE mailbox", "PASS") == []


async def test_her_last_phrases_are_made_less_likely_but_no_move_or_channel_is(her, actor):
    actor.at("thought", "Rain is odd. I will open the Mailbox now. Next, I will rest.")
    await play(her, "PASS", "PASS")
    assert [x.unlike for x in actor.samplings] == [(), ("Rain is odd. I will open the", " now.")]
