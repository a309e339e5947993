"""Keeps the starts of prompts on disk once read, so that a restart does not read them again.

Only what comes from templates is kept. The files hold nobody's words, so no erasure needs them.
"""

import hashlib
import os
from contextlib import suppress

import llama_cpp

from ajar.engines.fetching import cache_folder
from ajar.engines.llama.cache import Cache
from ajar.engines.llama.weights import Weights

FEWEST_TOKENS = 128
FILES = 8


def bring_in(cache: Cache, weights: Weights, tokens: list[int]) -> int:
    """Puts `tokens` in the cache, from their file if it can. Returns how many it had to read."""
    if not cache.saves or len(tokens) - cache.held([*tokens]) < FEWEST_TOKENS:
        return 0
    name = hashlib.sha256(repr((weights.digest, llama_cpp.__version__, tokens)).encode())
    file = cache_folder("starts") / f"{name.hexdigest()[:32]}.kv"
    if file.exists() and cache.load(file, tokens):
        return 0
    strand, reused = cache.read([*tokens])
    cache.release(strand)
    partial = file.with_suffix(f".{os.getpid()}.partial")
    with suppress(OSError):  # a full disk only makes the next start slower
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if cache.save(partial, strand):
            partial.replace(file)
        partial.unlink(missing_ok=True)
        for old in sorted(file.parent.iterdir(), key=os.path.getmtime)[:-FILES]:
            old.unlink()
    return len(tokens) - reused
