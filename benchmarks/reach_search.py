"""Times Reach's search of a generated tree, and measures the memory that it allocates.

python -m benchmarks.reach_search [--files N]
"""

import argparse
import asyncio
import random
import statistics
import string
import tempfile
import time
import tracemalloc
from pathlib import Path

from ajar.house.home import Home
from ajar.reach.core.evidence import Findings
from ajar.reach.core.policy import Scope
from ajar.reach.search import FolderSearch

LINES = 160
RUNS = 5
SEARCHES = {"no file": "never written", "1 file in 100": "rare phrase", "every line": " = "}


def grow(root: Path, files: int) -> int:
    """Writes files of about 8 kB, three folders deep, and returns their size in bytes."""
    chance = random.Random(0)
    words = ["".join(chance.choices(string.ascii_lowercase, k=7)) for _ in range(2000)]
    lines = [f"{word} = {' '.join(chance.choices(words, k=5))}\n" for word in words]
    size = 0
    for n in range(files):
        file = root / f"part{n % 10}" / f"area{n // 10 % 10}" / f"topic{n // 100 % 10}" / f"{n}.py"
        file.parent.mkdir(parents=True, exist_ok=True)
        rare = "rare phrase\n" if n % 100 == 0 else ""
        size += file.write_text("".join(chance.choices(lines, k=LINES)) + rare)
    return size


def measure(home: Home, scope: Scope, text: str) -> str:
    def search() -> Findings:
        return asyncio.run(FolderSearch(home).find(scope, text, ["a-key-that-no-file-holds"]))

    wall, cpu = [], []
    for _ in range(RUNS):
        started, worked = time.perf_counter(), time.process_time()
        findings = search()
        wall.append(time.perf_counter() - started)
        cpu.append(time.process_time() - worked)
    tracemalloc.start()
    search()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return (
        f"{findings.searched:,} searched, {findings.matched:,} matched:"
        f" {statistics.median(wall):.2f} s, {statistics.median(cpu):.2f} s of CPU,"
        f" peak {peak / 1e3:,.0f} kB"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=10_000)
    files = parser.parse_args().files
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch) / "tree"
        print(f"{files:,} files, {grow(root, files) / 1e6:.0f} MB; medians of {RUNS} runs")
        home, scope = Home.find(Path(scratch) / "house"), Scope(str(root), ("**",), ("**",), 12_000)
        for name, text in SEARCHES.items():
            print(f"{name:14} {measure(home, scope, text)}")


if __name__ == "__main__":
    main()
