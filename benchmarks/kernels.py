"""Times llama.cpp on the default model with ajar's kernels and without them, in turns.

python -m benchmarks.kernels [THREADS]
"""

import sys
import time
from collections import defaultdict
from contextlib import nullcontext
from statistics import median

from ajar.engines.fetching import fetch
from ajar.engines.llama import kernels
from ajar.engines.llama.cache import BATCH_TOKENS, Cache
from ajar.engines.llama.weights import Weights
from ajar.house.settings.models import DEFAULT_REPO, ModelSettings

ROUNDS, STEPS = 3, (1, 4, 12)


def main(threads=None):
    weights = Weights(fetch(ModelSettings(repo=DEFAULT_REPO)), 0)
    if not kernels.in_use():
        sys.exit("ajar's kernels are not in use on this machine.")
    cache, times = Cache(weights, 1024, threads and int(threads)), defaultdict(list)
    for ours in (True, False) * ROUNDS:
        cache.clear()
        strand, _ = cache.read([1000])
        with nullcontext() if ours else kernels.turned_off():
            for size in (BATCH_TOKENS, *STEPS):
                began = time.process_time()
                cache.feed([(strand, range(1000, 1000 + size))], every=size in STEPS)
                times[size, ours].append(1000 * (time.process_time() - began))
    for size in (BATCH_TOKENS, *STEPS):
        ours, theirs = median(times[size, True]), median(times[size, False])
        print(f"{size} tokens: {ours:.0f} ms of CPU against {theirs:.0f} ({theirs / ours:.2f}×)")


if __name__ == "__main__":
    main(*sys.argv[1:])
