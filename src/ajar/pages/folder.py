"""Writes pages into a folder that may hold other things, and replaces only its own."""

import hashlib
import secrets
from collections.abc import Iterable, Mapping
from pathlib import Path

from ajar.house.errors import AjarError, UsageError

_MARK = b"<!-- written by ajar publish "
_LARGEST_PAGE = 2**28


def check(folder: Path, names: Iterable[str]) -> None:
    """Raises unless each name is free, or is a page just as `write` left it."""
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"{folder} is a file. Name a folder for the pages.")
    for file in (folder / name for name in names):
        if file.is_symlink() or (file.exists() and not _is_ours(file)):
            raise AjarError(
                f"{file} was not written by `ajar publish`, or was edited since. "
                "Move it away or name another folder. Nothing was written."
            )


def write(folder: Path, pages: Mapping[str, str]) -> None:
    """A reader, or a full disk, never finds half a page."""
    check(folder, pages)
    folder.mkdir(parents=True, exist_ok=True)
    drafts = {name: folder / f".{name}.{secrets.token_hex(8)}" for name in pages}
    try:
        for name, draft in drafts.items():
            draft.write_bytes(_marked(pages[name].encode()))
        for name, draft in drafts.items():
            draft.replace(folder / name)
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)


def _marked(page: bytes) -> bytes:
    return page + _MARK + hashlib.sha256(page).hexdigest().encode() + b" -->\n"


def _is_ours(file: Path) -> bool:
    if not file.is_file() or file.stat().st_size > _LARGEST_PAGE:
        return False
    # Git on Windows changes the line ends of a site that is kept in a repository.
    found = file.read_bytes().replace(b"\r\n", b"\n")
    return found == _marked(found.rpartition(_MARK)[0])
