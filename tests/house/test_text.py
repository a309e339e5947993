import re

import pytest

from ajar.house.text import one_line, split

WORDS = r"[^\W_]+"
TEXTS = ["Note 96: Zqadaline and zqroom and zqwire", '{"text":"Zoë,O\'Hara;zqroom-zqwire_zqend"}']


@pytest.mark.parametrize("text", TEXTS)
def test_a_shortened_line_ends_with_a_whole_word(text):
    for limit in range(6, len(text)):
        line = one_line(text, limit)
        assert len(line) <= limit and line.endswith("…")
        assert set(re.findall(WORDS, line)) <= set(re.findall(WORDS, text)), line


@pytest.mark.parametrize("text", TEXTS)
def test_no_word_is_split_between_parts(text):
    for limit in range(10, len(text)):
        parts = split(text, lambda part, limit=limit: len(part) <= limit)
        assert "".join(parts) == text and max(map(len, parts)) <= limit
        assert re.findall(WORDS, " ".join(parts)) == re.findall(WORDS, text), parts


def test_writing_without_spaces_is_cut_where_the_room_ends():
    assert one_line("言" * 30, 10) == "言" * 9 + "…"
    assert one_line("Ada: " + "言" * 100, 60) == "Ada: " + "言" * 54 + "…"
