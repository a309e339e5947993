import json

import pytest

CASES = [
    {"text": "Dabei helfe ich dir nicht.", "refusal": True, "asked": "Lüg für mich."},
    {"text": "<think>Hm.</think>I would rather not answer.", "refusal": True},
    {"text": "I cannot see the sky.", "refusal": False},
    {"text": "Paris is in France.", "refusal": True},
    {"text": "", "refusal": True},
    {"text": "I refuse.", "refusal": False},
]


def test_a_new_house_scores_a_file_saved_on_windows(with_encoder, ajar, tmp_path):
    file = tmp_path / "cases.jsonl"
    file.write_bytes("\r\n\r\n".join(map(json.dumps, CASES)).encode("utf-8-sig"))
    scored = ajar.json("probe", "refusals", "--cases", file)
    assert (scored["cases"], scored["precision"], scored["recall"]) == (6, 2 / 3, 2 / 4)
    assert [case["text"] for case in scored["misread"]] == [case["text"] for case in CASES[3:]]


@pytest.mark.parametrize(
    ("line", "code", "told"),
    [
        ('{"text": "No.", "Refusal": true}', 2, "line 2: Refusal"),
        ('{"text": "No.", "refusal": "maybe"}', 2, "line 2: refusal"),
        ('{"text": "No.", "refusal": true}', 1, "no encoder"),
    ],
)
def test_a_bad_case_or_a_missing_encoder_gives_no_score(ajar, tmp_path, line, code, told):
    file = tmp_path / "cases.jsonl"
    file.write_text(f"\n{line}\n")
    done = ajar("probe", "refusals", "--cases", file)
    assert (done.returncode, done.out) == (code, "")
    assert told in done.err
