"""Faster x86 kernels for llama.cpp's three largest costs, compiled for this processor at first use.

They carry the names of ggml's own functions. Loaded before ggml is, they get its calls, and pass
on whatever they are not written for. Without them everything works, more slowly.
"""

import ctypes
import hashlib
import logging
import os
import platform
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import metadata
from pathlib import Path

from ajar.engines.fetching import cache_folder
from ajar.house.text import one_line

log = logging.getLogger(__name__)

SOURCES = ("layers.h", "attention.h", "vocabulary.h")
FLAGS = "-x c++ -std=c++17 -O3 -fno-strict-aliasing -shared -fPIC"

_switch: ctypes.c_int | None = None


def install() -> None:
    global _switch
    wanted = os.environ.get("AJAR_KERNELS", "native")
    if wanted == "off" or "llama_cpp" in sys.modules or "avx2" not in _processor_flags():
        return
    try:
        library = ctypes.CDLL(str(_built(wanted)), ctypes.RTLD_GLOBAL)
        _switch = ctypes.c_int.in_dll(library, "ajar_kernels")
    except (OSError, subprocess.CalledProcessError) as error:
        why = one_line(getattr(error, "stderr", None) or str(error), 200)
        log.warning("Models run more slowly, since ajar's kernels could not be built: %s", why)


def in_use() -> bool:
    return _switch is not None and bool(_switch.value)


@contextmanager
def turned_off() -> Iterator[None]:
    """For comparisons. It holds for every model in the process."""
    switch = ctypes.c_int() if _switch is None else _switch
    before, switch.value = switch.value, 0
    try:
        yield
    finally:
        switch.value = before


def _processor_flags() -> list[str]:
    if (platform.system(), platform.machine()) != ("Linux", "x86_64"):
        return []
    return Path("/proc/cpuinfo").read_text().partition("flags")[2].partition("\n")[0].split()


def _built(processor: str) -> Path:
    """`processor` is a name that the compiler's -march takes."""
    here, llama = Path(__file__).parent, metadata.distribution("llama-cpp-python")
    command = [os.environ.get("CXX", "c++"), *FLAGS.split(), f"-march={processor}"]
    texts = [file.read_text() for file in sorted(here.glob("*.h"))]
    made_of = repr((texts, command, llama.version, _processor_flags()))
    file = cache_folder("kernels") / f"{hashlib.sha256(made_of.encode()).hexdigest()[:16]}.so"
    if not file.exists():
        file.parent.mkdir(parents=True, exist_ok=True)
        partial = file.with_suffix(f".{os.getpid()}.partial")
        subprocess.run(
            [
                *command,
                f"-I{here}",
                f"-I{llama.locate_file('include')}",
                "-",
                "-o",
                partial,
                "-ldl",
            ],
            input="".join(f'#include "{name}"\n' for name in SOURCES),
            capture_output=True,
            text=True,
            check=True,
        )
        partial.replace(file)
    return file
