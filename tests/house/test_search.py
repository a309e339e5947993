from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ajar.house.search.dates import periods_in
from ajar.house.search.words import words_of

NOW = datetime(2026, 6, 17, 12, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "start"),
    [
        ("What happened on 8 May, 2023?", "2023-05-08"),
        ("And on May 8th 2023?", "2023-05-08"),
        ("the 3rd of March", "2026-03-03"),
        ("What did I say in March?", "2026-03-01"),
        ("October 2025", "2025-10-01"),
        ("Was war am 3. März 2026?", "2026-03-03"),
        ("el 5 de enero de 2026", "2026-01-05"),
        ("See 2026-02-14.", "2026-02-14"),
        ("14.2.2026", "2026-02-14"),
        ("2026年3月5日我说了什么？", "2026-03-05"),
        ("I told you yesterday.", "2026-06-16"),
        ("You may march on.", None),
        ("31 February 2026, 2026-13-01", None),
    ],
)
def test_a_question_names_its_day(text, start):
    latest = max((period.start for period in periods_in(text, NOW)), default=None)
    assert (latest and f"{datetime.fromtimestamp(latest, UTC):%F}") == start


@given(st.text())
def test_no_word_holds_what_the_index_would_read_as_syntax_or_as_a_scope(text):
    for word in words_of(text):
        assert word and all(c.isalnum() or not c.isascii() for c in word)
