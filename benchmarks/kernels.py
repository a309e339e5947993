"""Times the default model with ajar's kernels and without them, and the processor's limits.

python -m benchmarks.kernels [THREADS]
"""

import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import nullcontext
from pathlib import Path
from statistics import median

from gguf import GGUFReader

from ajar.engines.fetching import fetch
from ajar.engines.llama import kernels
from ajar.engines.llama.cache import BATCH_TOKENS, Cache
from ajar.engines.llama.cores import cores
from ajar.engines.llama.weights import Weights
from ajar.house.settings.models import DEFAULT_REPO, ModelSettings

ROUNDS, STEPS = 3, (1, 4, 12)


def limits(threads):
    """Products and bytes a second."""
    with tempfile.TemporaryDirectory() as folder:
        source, program = Path(__file__).with_name("roof.cpp"), Path(folder, "roof")
        options = ["-std=c++17", "-O2", "-w", "-march=native", "-fopenmp"]
        subprocess.run(["c++", *options, source, "-o", program], check=True)
        told = subprocess.check_output(program, env=os.environ | {"OMP_NUM_THREADS": str(threads)})
    return map(float, told.split())


def main(threads):
    weights = Weights(file := fetch(ModelSettings(repo=DEFAULT_REPO)), 0)
    if not kernels.in_use():
        sys.exit("ajar's kernels are not in use on this machine.")
    cache, times = Cache(weights, 1024, threads), defaultdict(list)
    for ours in (True, False) * ROUNDS:
        cache.clear()
        strand, _ = cache.read([1000])
        with nullcontext() if ours else kernels.turned_off():
            for size in (BATCH_TOKENS, *STEPS):
                began = time.perf_counter()
                cache.feed([(strand, range(1000, 1000 + size))], every=size in STEPS)
                times[size, ours].append(time.perf_counter() - began)
    products, bytes_ = limits(threads)
    print(f"At most {products / 1e9:.0f} billion products and {bytes_ / 1e9:.1f} GB a second")
    tensors = GGUFReader(file).tensors
    for size in (BATCH_TOKENS, *STEPS):
        ours, theirs = median(times[size, True]), median(times[size, False])
        # Only a prompt's last token is scored against the vocabulary.
        needed = sum(
            int(x.n_elements) * (size if size in STEPS or "blk" in x.name else 1) for x in tensors
        )
        print(
            f"{size} tokens: {1000 * ours:.0f} ms against {1000 * theirs:.0f}"
            f" ({theirs / ours:.2f}×), {needed / ours / products:.0%} of the products"
            f" and {file.stat().st_size / ours / bytes_:.0%} of the bytes"
        )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else cores())
