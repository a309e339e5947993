"""The command, and the folder that it writes into."""

from pathlib import Path

import pytest

from ajar.house.errors import AjarError, UsageError
from ajar.pages.folder import write
from tests.house.command import ajar
from tests.house.tampering import tamper
from tests.pages.houses import overrule

PAGES = {"index.html": "<p>one</p>\n", "wiring.html": "<p>two</p>\n"}
NEWER = dict.fromkeys(PAGES, "<p>newer</p>\n")


def held(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


async def test_the_command_makes_the_folder_and_later_brings_it_up_to_date(db, tmp_path):
    site = tmp_path / "public" / "nova's site"
    done = await ajar("publish", site)
    assert (done.returncode, done.stderr) == (0, "")
    assert "Too early to say." in done.stdout
    (site / "CNAME").write_text("nova.example")
    await overrule(db, by="Olive")
    assert (await ajar("publish", site)).returncode == 0
    assert held(site).keys() == {"index.html", "wiring.html", "diary.html", "diary.xml", "CNAME"}
    assert b"Olive" in held(site)["index.html"]


async def test_a_broken_record_is_published_as_broken_and_exits_1(db, home, tmp_path):
    await overrule(db)
    tamper(home, "UPDATE packed_record SET actor = 'Nova'")
    done = await ajar("publish", tmp_path)
    assert done.returncode == 1
    assert "broken at entry 1" in done.stderr
    assert "holds the house's letters and secrets" in done.stderr
    assert "It did not verify." in (tmp_path / "index.html").read_text()


@pytest.mark.parametrize(
    "spoil",
    [
        lambda page: page.write_text("<p>My own page</p>"),
        lambda page: page.write_text(""),
        lambda page: page.write_bytes(b"<p>An edit</p>" + page.read_bytes()),
        lambda page: page.symlink_to(page.rename(page.with_name("elsewhere"))),
    ],
    ids=["another", "empty", "edited", "a link"],
)
def test_a_file_that_it_did_not_write_stops_it_before_anything_is_written(tmp_path, spoil):
    write(tmp_path, PAGES)
    spoil(tmp_path / "wiring.html")
    before = held(tmp_path)
    with pytest.raises(AjarError, match=r"wiring\.html was not written by `ajar publish`"):
        write(tmp_path, NEWER)
    assert held(tmp_path) == before


def test_its_own_page_is_known_after_git_has_changed_the_line_ends(tmp_path):
    write(tmp_path, PAGES)
    page = tmp_path / "index.html"
    page.write_bytes(page.read_bytes().replace(b"\n", b"\r\n"))
    write(tmp_path, NEWER)
    assert page.read_text().startswith("<p>newer</p>")


def test_a_file_is_not_a_folder(tmp_path):
    (tmp_path / "site").write_text("mine")
    with pytest.raises(UsageError, match="is a file"):
        write(tmp_path / "site", PAGES)


def test_a_full_disk_leaves_the_old_pages_whole(tmp_path, monkeypatch):
    def fill_up(file, data):
        file.touch()
        if "wiring" in file.name:
            raise OSError(28, "No space left on device")

    write(tmp_path, PAGES)
    before = held(tmp_path)
    monkeypatch.setattr(Path, "write_bytes", fill_up)
    with pytest.raises(OSError, match="No space"):
        write(tmp_path, NEWER)
    assert held(tmp_path) == before
