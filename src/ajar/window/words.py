"""Carries her words, as they arrive, from the house to a window that may be another process.

A window touches one file while someone looks. Only then does the house write the other, and
it removes that as soon as the calls end or nobody looks.
"""

import asyncio
import json
import time
from contextlib import suppress

from ajar.engines import speaking
from ajar.house.home import Home

WATCHED, WORDS, NEXT_WORDS = ".window-watched", ".window-words", ".window-words.next"
WATCHED_SECONDS = 3
EVERY_SECONDS = 0.4


async def share(home: Home) -> None:
    """The house's side, until it is cancelled."""
    shared: dict[int, str] = {}
    forget(home)
    try:
        while True:
            words = speaking.so_far(home.database_file) if _is_watched(home) else {}
            if shared and not words:
                forget(home)
            elif words != shared:
                _write(home, words)
            shared = words
            await asyncio.sleep(EVERY_SECONDS)
    finally:
        forget(home)


def watch(home: Home) -> dict[int, str]:
    """The window's side: the words so far of each call. It keeps them coming for a while."""
    with suppress(OSError, ValueError):
        (home.folder / WATCHED).touch(0o600)
        words = json.loads((home.folder / WORDS).read_bytes())
        return {int(call): text for call, text in words.items()}
    return {}


def forget(home: Home) -> None:
    """An erasure calls this too, since a house that is killed leaves the file behind."""
    for name in (WORDS, NEXT_WORDS):
        (home.folder / name).unlink(missing_ok=True)


def _is_watched(home: Home) -> bool:
    with suppress(FileNotFoundError):
        return abs(time.time() - (home.folder / WATCHED).stat().st_mtime) < WATCHED_SECONDS
    return False


def _write(home: Home, words: dict[int, str]) -> None:
    file = home.folder / NEXT_WORDS
    file.touch(0o600)
    file.write_text(json.dumps(words))
    file.replace(home.folder / WORDS)
