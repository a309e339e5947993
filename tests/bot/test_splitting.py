import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ajar.bot.splitting import MESSAGE_CHARACTERS, MOST_MESSAGES, length, split_post

WORDS = st.sampled_from(["word ", "end. ", "line\n", "gap\n\n", "字", "😀", "x", " ", "\n", "`a` "])
RUNS = st.builds(lambda word, times: word * times, WORDS, st.integers(1, 400))
PROSE = st.lists(RUNS, max_size=8).map("".join)
BLOCKS = st.lists(RUNS, max_size=4).map(lambda runs: f"```py\nbegin\n{''.join(runs)}\nend\n```\n")
ANYTHING = st.lists(RUNS | st.sampled_from(["```", "`", "```py\n", "`" * 2500]), max_size=12)


def ink(text):
    return "".join(text.split())


@given(ANYTHING.map("".join))
def test_discord_accepts_every_message_and_only_fences_are_added(text):
    messages = split_post(text)
    assert all(message.strip() for message in messages)
    assert all(length(message) <= MESSAGE_CHARACTERS for message in messages[:MOST_MESSAGES])
    rest = iter(ink("".join(messages)))
    assert all(character in rest for character in ink(text))


@given(PROSE)
def test_prose_arrives_whole_and_in_order(text):
    assert ink("".join(split_post(text))) == ink(text)


@settings(max_examples=50)
@given(st.lists(PROSE | BLOCKS, max_size=5))
def test_a_code_block_that_fits_a_message_stays_whole_and_none_is_left_open(pieces):
    messages = split_post("".join(pieces))
    assert all(message.count("```") % 2 == 0 for message in messages)
    for block in (piece.strip() for piece in pieces if piece.startswith("```")):
        if length(block) <= MESSAGE_CHARACTERS:
            assert any(block in message for message in messages)


def test_a_blank_line_in_a_code_block_that_fits_is_no_place_to_break():
    block = f"```py\n{'a' * 1200}\n\n{'b' * 600}\n```"
    assert split_post(f"{block}\n{'word ' * 100}")[0].startswith(block)


def test_a_code_block_too_long_for_any_message_is_opened_again_in_its_language():
    messages = split_post("```py\n" + "print(1)\n" * 500 + "```")
    assert all(re.fullmatch(r"```py\n(print\(1\)\n)+```", message) for message in messages)
    assert "".join(messages).count("print") == 500


@pytest.mark.parametrize("gap", ["\n\n", "\n", ". ", "。", " "])
def test_a_message_ends_at_a_natural_break(gap):
    assert split_post("a" * 1500 + gap + "b" * 1500) == ["a" * 1500 + gap, "b" * 1500]


def test_text_at_the_limit_is_one_message():
    assert split_post("a" * 2000) == ["a" * 2000]
    assert len(split_post("😀" * 1001)) == 2


@pytest.mark.parametrize(
    "one",
    [
        "👨‍👩‍👧‍👦",
        "👍🏽",
        "🇳🇿",
        "e\u0301\u0323",
        "1️⃣",
        "\u1112\u1161\u11ab",
        "<:wave:833344455566677788>",
    ],
)
@pytest.mark.parametrize("before", range(4))
def test_no_message_ends_within_what_is_shown_as_one_sign(one, before):
    messages = split_post("." * before + one * (5000 // length(one)))
    assert len(messages) == 3
    assert {message.replace(one, "").strip(".") for message in messages} == {""}


def test_each_file_of_a_runaway_reply_is_one_that_discord_takes():
    text = "字" * 4_000_000
    parts = split_post(text)
    assert "".join(parts) == text
    assert len(parts) == 7 and max(len(part.encode()) for part in parts) <= 10 * 2**20
