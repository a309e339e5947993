"""Keeps the starts of prompts on disk once read, so that a restart does not read them again.

Only what comes from templates is kept. The files hold nobody's words, so no erasure needs them.
"""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

import llama_cpp
import numpy as np

from ajar.engines.fetching import cache_folder
from ajar.engines.llama.cache import Cache, common
from ajar.engines.llama.weights import Weights

FEWEST_TOKENS = 128
FILES = 8
HEADER_BYTES = 12
"""In llama.cpp's file, before the tokens."""


def bring_in(cache: Cache, weights: Weights, tokens: list[int]) -> int:
    """Puts `tokens` in the cache, from a file as far as it can. Returns how many it read."""

    def beyond_the_cache(length: int) -> bool:
        return length - cache.held([*tokens]) >= FEWEST_TOKENS

    def shared_with(file: Path) -> int:
        held = np.fromfile(file, np.int32, len(tokens), offset=HEADER_BYTES)
        return common(held.tolist(), [*tokens])

    if not (cache.saves and beyond_the_cache(len(tokens))):
        return 0
    folder, model = cache_folder("starts"), _name(weights.digest, llama_cpp.__version__)
    with suppress(OSError, ValueError):  # there is no file, or it is cut short
        nearest = max(folder.glob(f"{model}-*.kv"), key=shared_with)
        if beyond_the_cache(shared_with(nearest)):
            cache.load(nearest)
    if not beyond_the_cache(len(tokens)):
        return 0
    file = folder / f"{model}-{_name(tokens)}.kv"
    strand, reused = cache.read([*tokens])
    cache.release(strand)
    partial = file.with_suffix(f".{os.getpid()}.partial")
    with suppress(OSError):  # a full disk only makes the next start slower
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if cache.save(partial, strand):
            partial.replace(file)
        partial.unlink(missing_ok=True)
        for old in sorted(folder.iterdir(), key=os.path.getmtime)[:-FILES]:
            old.unlink()
    return len(tokens) - reused


def _name(*of: object) -> str:
    return hashlib.sha256(repr(of).encode()).hexdigest()[:16]
