"""Our kernels give what ggml's own give."""

import os
import subprocess
import sys

import pytest

from ajar.engines.llama import kernels

# In a process of its own, since a process has one build of them.
COMPARE = """
import sys
from pathlib import Path
from ajar.engines.llama import kernels
from ajar.engines.llama.cache import Cache
from ajar.engines.llama.weights import Weights
from simulation import tiny_models
import numpy as np

def logits(weights, threads):
    cache, found = Cache(weights, 1024, threads), []
    strands = [cache.read([*range(20, 150), *range(30 + n, 40 + 2 * n)])[0] for n in range(13)]
    for count in (1, 2, 4, 7, 8, 13):
        cache.feed([(strand, [50 + count]) for strand in strands[:count]])
        found += [cache.logits(strand).copy() for strand in strands[:count]]
    cache.close()
    return np.array(found)

for quantised in (False, True):
    file = tiny_models.write(Path(sys.argv[1], f"{quantised}.gguf"), quantised=quantised)
    weights = Weights(file, 0)
    for kernel in (1, 4) if quantised else (2,):
        kernels._switch.value = kernel
        ours = logits(weights, 3 if kernel == 2 else 2)
        with kernels.turned_off():
            theirs = logits(weights, 1)
        print(kernel, abs(ours - theirs).max() / theirs.std())
"""


@pytest.mark.skipif("avx2" not in kernels._processor_flags(), reason="they are for Linux with AVX2")
@pytest.mark.parametrize("processor", ["native", "haswell"])
def test_each_kernel_agrees_with_ggml(tmp_path, processor):
    environment = os.environ | {"AJAR_KERNELS": processor, "OMP_WAIT_POLICY": "passive"}
    told = subprocess.check_output([sys.executable, "-c", COMPARE, tmp_path], env=environment)
    attention, layers, vocabulary = (float(line.split()[1]) for line in told.splitlines())
    # ggml rounds queries to 16 bits, and adds the vocabulary's products in another order.
    assert 0 < attention < 0.02 and 0 < vocabulary < 1e-4 and layers == 0


def test_without_a_compiler_models_still_run_and_the_log_says_why(tmp_path):
    check = "from ajar.engines.llama import kernels, library; print(kernels.in_use())"
    environment = os.environ | {"CXX": "/nowhere/c++", "AJAR_CACHE": str(tmp_path)}
    done = subprocess.run(
        [sys.executable, "-c", check], env=environment, capture_output=True, text=True
    )
    assert done.stdout == "False\n"
    assert ("could not be built" in done.stderr) == ("avx2" in kernels._processor_flags())
