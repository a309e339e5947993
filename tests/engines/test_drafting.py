import pytest

from ajar.engines.llama.drafting import Draft, Pace, draft

LIKELY, UNLIKELY = Draft([1, 2, 3, 4], [0.8, 0.6, 0.5, 0.4]), Draft([5, 6, 7, 8], [0.1, 0, 0, 0])
IN_FOURS = {1: 124, 2: 202, 3: 256, 4: 189, 5: 261, 6: 330, 7: 400}


def paced(times):
    pace = Pace()
    for rows, time in times.items():
        pace.took(rows, time)
    return pace


@pytest.mark.parametrize(
    ("text", "tokens", "first"),
    [
        ([1, 2, 3, 4, 5, 6, 7, 9, 3, 8, 1, 2, 3], [4, 5, 6, 7], 0.6),
        ([1, 2, 9, 1, 3, 4, 5, 6, 1], [3, 4, 5, 6], 0.15),
        ([1, 2, 1, 2], [1, 2, 1, 2], 0.4),
        ([7, 7], [7, 7, 7, 7], 0.15),
        ([1, 2, 3], [3, 3, 3, 3], 0),
        ([1], [1, 1, 1, 1], 0),
    ],
)
def test_a_draft_follows_the_longest_match_and_then_the_latest(text, tokens, first):
    assert (draft(text).tokens, draft(text).chances[0]) == (tokens, first)


def test_a_lone_speaker_guesses_only_when_that_should_pay():
    assert paced(IN_FOURS).guesses([LIKELY]) == [[1, 2, 3]]
    assert paced(IN_FOURS).guesses([UNLIKELY]) == [[]]
    assert paced({rows: 100 * rows for rows in range(1, 6)}).guesses([LIKELY]) == [[]]


def test_a_batch_is_filled_up_where_four_rows_cost_less_than_three():
    assert paced(IN_FOURS).guesses([UNLIKELY, LIKELY, UNLIKELY]) == [[], [1], []]
    assert sum(map(len, paced(IN_FOURS).guesses([UNLIKELY] * 3))) == 1


def test_a_size_that_was_slow_once_is_used_again():
    pace = paced(IN_FOURS | {4: 1000})
    for _ in range(2000):
        rows = 3 + sum(map(len, pace.guesses([UNLIKELY] * 3)))
        pace.took(rows, IN_FOURS[rows])
    assert rows == 4
