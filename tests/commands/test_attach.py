"""`ajar send --attach`, and the same from Python."""

import pytest

from ajar import AjarError, open_house
from ajar.mailbox.files import LIMITS
from tests.council.story import rows
from tests.media import noise, red_circle, saved

BODY = "SELECT body FROM letter_bodies"


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, data in {
        "tree": saved(red_circle(), "JPEG"),
        "memo.webm": noise(2, "webm", "libopus"),
        "notes.txt": "Grüße".encode("utf-16"),
        "cut.png": saved(red_circle())[:200],
        "talk.wav": noise(160),
    }.items():
        (tmp_path / name).write_bytes(data)


async def test_files_are_known_by_what_they_hold_and_kept_in_a_backup(ajar, db, files):
    attached = [f"--attach={name}" for name in ("tree", "memo.webm", "notes.txt", "cut.png")]
    done = ajar("send", "--from", "Ada", *attached)
    assert done.returncode == 0 and done.err.startswith("`cut.png` could not be read.")
    assert await rows(db, BODY) == [
        (
            "[Picture 1: tree]\n\n[Voice note 2: memo.webm, 2 seconds]\n\n"
            "[Attachment notes.txt]\nGrüße\n\n[Attachment cut.png: not readable]",
        )
    ]
    ajar("backup", "kept.zip")
    ajar("--home", "restored", "restore", "kept.zip")
    exported = ajar("--home", "restored", "export").out
    stored = await rows(db, "SELECT data FROM letter_files")
    assert [data.hex() in exported for (data,) in stored] == [True, True]


@pytest.mark.parametrize(
    ("attach", "told"),
    [
        (["talk.wav", "talk.wav"], "talk.wav: A letter may have at most 5 minutes"),
        (["tree"] * 3, "at most 2 pictures"),
        ("missing.png", "no readable file at missing.png"),
        (".", "no readable file at"),
    ],
)
async def test_past_a_limit_nothing_is_stored(home, db, files, attach, told, monkeypatch):
    monkeypatch.setitem(LIMITS, "files", 2)
    async with open_house(home.folder) as house:
        with pytest.raises(AjarError, match=told):
            await house.send("Ada", "Look.", attach=attach)
    assert await rows(db, BODY) == []
