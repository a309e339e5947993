"""What `read_file` may and may not reach."""

import os
import re

import pytest

from ajar.house.errors import AjarError
from ajar.residents.tools import files
from tests.residents.living import plant, woken
from tests.residents.mind import use


@pytest.fixture
def library(home, tmp_path):
    plant(home, {"a.txt": "alpha", "deep/b.txt": "beta", ".env": "KEY=1", ".git/config": "x"})
    folder = home.folder / "library"
    (tmp_path / "outside.txt").write_text("outside")
    (home.folder / "library-2").mkdir()
    (home.folder / "library-2" / "c.txt").write_text("next door")
    (folder / "out").symlink_to(tmp_path / "outside.txt")
    (folder / "up").symlink_to(home.folder)
    (folder / "veiled").symlink_to(folder / ".env")
    return folder


@pytest.mark.parametrize(
    "path",
    [
        "../ajar.toml",
        "../library-2/c.txt",
        "out",
        "up/house.db",
        "deep/../../x",
        ".env",
        "veiled",
        "/..",
        "/out",
        "/.env",
    ],
)
def test_a_path_that_leaves_her_folders_or_is_hidden_is_refused(home, library, path):
    with pytest.raises(AjarError, match="outside your folders, or hidden"):
        files.read(home, ["library"], path)


def test_a_listing_names_only_what_she_could_read(home, library, tmp_path):
    assert files.read(home, ["library"], ".") == "a.txt\ndeep/"
    assert files.read(home, ["library"], "deep") == "deep/b.txt"
    assert files.read(home, ["missing", "library"], "deep/b.txt") == "beta"
    assert files.read(home, ["library"], "/deep") == "deep/b.txt"
    assert files.read(home, ["missing"], ".") == "(no files)"
    with pytest.raises(AjarError, match="outside"):
        files.read(home, ["library"], str(tmp_path / "outside.txt"))


@pytest.mark.parametrize(("folder", "path"), [(".", "ajar.toml"), ("..", "house/ajar.toml")])
def test_the_houses_own_files_stay_shut_even_under_an_allowed_folder(home, folder, path):
    home.settings_file.write_text("# settings")
    with pytest.raises(AjarError, match="outside"):
        files.read(home, [folder], path)


@pytest.mark.parametrize(
    ("path", "told"),
    [
        ("huge", "larger than the limit"),
        ("binary", "not UTF-8"),
        ("utf16", "not UTF-8"),
        ("pipe", "not an ordinary file"),
        ("nowhere", "no such file"),
        ("a\0b", "not a path"),
        ("loop", "not a path|no such file"),
        ("n" * 900, "cannot be read|no such file"),
    ],
)
def test_what_is_not_a_small_text_file_is_an_error_that_says_why(home, path, told):
    plant(home, {"huge": "x" * 300_000, "binary": b"\x89PNG\xff", "utf16": "hi".encode("utf-16")})
    os.mkfifo(home.folder / "library" / "pipe")
    (home.folder / "library" / "loop").symlink_to("loop")
    with pytest.raises(AjarError, match=told):
        files.read(home, ["library"], path)


def test_a_file_saved_on_windows_reads_like_any_other(home):
    plant(home, {"a.txt": b"\xef\xbb\xbfcaf\xc3\xa9\r\ntwo\r\n"})
    assert files.read(home, ["library"], "a.txt") == "café\ntwo"


async def test_a_long_file_comes_in_announced_parts_that_join_up(home, sage, mind):
    text = " ".join(f"Line {n} says little." for n in range(300))
    plant(home, {"long.txt": text})
    read, start = "", 0
    while start is not None:
        await woken(sage, use("read_file", path="long.txt", start=start))
        read += mind.results[0].blocks[0].text
        more = re.search(r"start=(\d+)", str(mind.results[0]))
        start = more and int(more[1])
    assert read == text and len(mind.conversations) > 4
