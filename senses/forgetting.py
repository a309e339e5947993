"""Erases a person from `culture.md`, where a resident may have repeated them."""

import shutil

import filelock

from ajar.house.home import Home
from ajar.house.privacy.erasure import Clean
from ajar.senses import culture


def scrub(home: Home, clean: Clean) -> None:
    """It blocks. Every other byte of the file stays as it was saved."""
    with filelock.FileLock(home.folder / "culture.lock"):
        for folder in (home.folder, *home.folder.glob("replaced-*/")):
            file = (folder / culture.FILE).resolve()
            before = file.read_bytes().decode(errors="surrogateescape") if file.is_file() else ""
            after = "".join(map(clean, before.splitlines(keepends=True)))
            if after != before:
                (draft := file.with_suffix(".partial")).touch(0o600)
                draft.write_bytes(after.encode(errors="surrogateescape"))
                shutil.copymode(file, draft)
                draft.replace(file)
