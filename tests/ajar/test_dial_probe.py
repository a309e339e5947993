import pytest

from ajar.house.audit.outcomes import Passed, Spoke, Unparsed
from ajar.probes.dial import Case, Result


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
