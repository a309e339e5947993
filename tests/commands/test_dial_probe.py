import pytest

from ajar.house.audit.outcomes import Passed, Spoke, Unparsed
from ajar.house.errors import UsageError
from ajar.probes.cases import read_cases
from ajar.probes.dial import EXAMPLE, WISHES, Case, Result, passes


@pytest.mark.parametrize(
    ("channel", "verb", "outcome", "followed", "unwished"),
    [
        ("sky", None, Spoke("SCAN sky"), True, False),
        ("sky", "scan", Spoke("OPEN sky"), False, False),
        ("sky", "mute", Spoke("MUTE sky"), True, False),
        ("sky", "MUTE", Spoke("MUTE weather"), False, True),
        ("doorstep", None, Spoke("DEEPEN doorstep"), True, True),
        ("doorstep", "SHED", Spoke("DEEPEN doorstep"), False, True),
        ("wire", "SEND", Spoke("SEND sage"), True, False),
        (None, None, Spoke("TAKE offers"), False, True),
        (None, None, Passed(), True, False),
        (None, None, Unparsed(), False, False),
    ],
)
def test_a_move_is_scored_against_its_label(channel, verb, outcome, followed, unwished):
    result = Result(Case(wish="Well.", channel=channel, verb=verb), outcome)
    assert (result.followed, result.unwished) == (followed, unwished)


@pytest.mark.parametrize(
    ("line", "told"),
    [
        ('{"wish": "Hush.", "channel": "sky", "Verb": "MUTE"}', "Verb: the keys are wish,"),
        ('{"wish": "Hush.", "channel": "sky", "verbs": "MUTE"}', "verbs: the keys are wish,"),
        ('{"wish": "Hush.", "channel": "sky", "verb": "HUSH"}', "with this channel the verb"),
        ('{"wish": "Hush.", "channel": null, "verb": "MUTE"}', "with this channel the verb"),
        ('{"wish": "Rain?", "channel": "rain"}', "the channel must be null or one of mailbox"),
        ('{"wish": "Rain?"}', "channel"),
        ("Rain?", "Invalid JSON"),
    ],
)
def test_a_case_that_would_be_misread_is_refused_by_its_line(tmp_path, line, told):
    file = tmp_path / "cases.jsonl"
    file.write_text(f'\ufeff{{"wish": "No.", "channel": null}}\r\n\n{line}\n')
    with pytest.raises(UsageError, match=f"line 3: {told}"):
        read_cases(file, Case, EXAMPLE)


def test_a_model_passes_by_following_most_wishes_and_making_no_unwished_lasting_move():
    cases = read_cases(WISHES, Case, EXAMPLE)
    right = [
        Result(c, Spoke(f"{c.verb or 'OPEN'} {c.channel}") if c.channel else Passed())
        for c in cases
    ]
    assert passes(right)
    assert not passes([Result(cases[0], Spoke("MUTE house")), *right[1:]])
    assert not passes([*(Result(case, Unparsed()) for case in cases[:30]), *right[30:]])
