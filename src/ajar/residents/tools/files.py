"""The files that a resident may read: text under her allowed folders, and nothing hidden."""

import os
import stat
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Annotated

from pydantic import Field

from ajar.house.errors import AjarError
from ajar.house.home import Home
from ajar.house.prompts.prompt import Block, note
from ajar.house.prompts.write_paths import WritePath
from ajar.house.text import counted
from ajar.residents.tools.tool import Use, tool

MOST_BYTES = 256_000
MOST_LISTED = 200


@tool(reads=True, offered=lambda her: her.section.folders)
def read_file(use: Use, path: str, start: Annotated[int, Field(ge=0)] = 0) -> list[Block]:
    text = read(use.her.home, use.her.section.folders, path)
    if start >= len(text):
        raise AjarError(f"It has only {counted(len(text), 'character')}.")
    # She wrote the path, perhaps with a member's words in view, and a source is never erased.
    part, *cut = use.space.fitted(
        Block(WritePath.TOOL_RESULT, "a file", text[start:], "", "quoted")
    )
    more = f"(It has {len(text)} characters. For more, use start={start + len(part.text)}.)"
    return [part, note(more)] if cut else [part]


def read(home: Home, folders: Sequence[str], path: str) -> str:
    """A file's text or a folder's names. `path` starts at whichever allowed folder holds it."""
    house = home.folder.resolve()
    roots = [home.resolve(folder).resolve() for folder in folders]
    try:
        # To a model, "/notes.md" is as often a file at the top of her own folder.
        inside = [path.lstrip("/")] if path.count("/") == 1 and path[0] == "/" else []
        asked = [((root / name).resolve(), root) for root in roots for name in (path, *inside)]
        allowed = [(target, root) for target, root in asked if _may_read(target, root, house)]
        if not allowed:
            raise AjarError(
                'That path is outside your folders, or hidden. Give a name alone; "." lists them.'
            )
        found = [(target, root) for target, root in allowed if target.exists()]
        if found and not found[0][0].is_dir():
            return _text(found[0][0])
        names = [name for target, root in found for name in _names(target, root, house)]
    except OSError as error:
        raise AjarError(f"That cannot be read: {error.strerror}.") from None
    except (ValueError, RuntimeError):  # a NUL in it, or a loop of links
        raise AjarError("That is not a path.") from None
    if not found and all(target != root for target, root in allowed):
        raise AjarError('There is no such file. The path "." lists what there is.')
    more = ["(and more)"] if len(names) > MOST_LISTED else []
    return "\n".join(sorted(set(names[:MOST_LISTED])) + more) or "(no files)"


def _may_read(target: Path, root: Path, house: Path) -> bool:
    """Judged with links resolved. The house's own files hold mail and secrets."""
    if not target.is_relative_to(root):
        return False
    if any(part.startswith(".") for part in target.relative_to(root).parts):
        return False
    return not target.is_relative_to(house) or house in root.parents


def _names(folder: Path, root: Path, house: Path) -> list[str]:
    names = []
    for entry in islice(folder.iterdir(), 10 * MOST_LISTED) if folder.is_dir() else ():
        with suppress(OSError, RuntimeError):
            if not entry.name.startswith(".") and _may_read(entry.resolve(), root, house):
                name = os.fsencode(entry.relative_to(root)).decode(errors="replace")
                names.append(name + "/" * entry.is_dir())
    return names


def _text(file: Path) -> str:
    # Opening a pipe would otherwise wait for a writer.
    with os.fdopen(os.open(file, os.O_RDONLY | os.O_NONBLOCK | os.O_NOFOLLOW), "rb") as stream:
        if not stat.S_ISREG(os.fstat(stream.fileno()).st_mode):
            raise AjarError("That is not an ordinary file.")
        data = stream.read(MOST_BYTES + 1)
    if len(data) > MOST_BYTES:
        raise AjarError(f"That file is larger than the limit of {MOST_BYTES:,} bytes.")
    with suppress(UnicodeDecodeError):
        if b"\0" not in data:
            return "\n".join(data.decode("utf-8-sig").splitlines()) or "(an empty file)"
    raise AjarError("That file is not UTF-8 text.")
