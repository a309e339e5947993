"""Times `ajar run` on the default model, through what it prints and what it records.

python -m benchmarks.side_by_side versions OTHER   against another version's `ajar`, in turns
python -m benchmarks.side_by_side restart OTHER    the same, for the first turn after a restart
python -m benchmarks.side_by_side busy             one turn, with and without a busy core
python -m benchmarks.side_by_side joining          turns that fall due in a cycle and in wakes

The houses are fresh and bare.
"""

import json
import os
import re
import shlex
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import closing
from itertools import pairwise
from pathlib import Path
from statistics import median

from ajar.house.settings.models import DEFAULT_REPO

OURS = f"{shlex.quote(sys.executable)} -m ajar"
ROUNDS, TURNS, NEVER = 3, 5, 1e7
NO_SAGE = "[residents.sage]\nenabled = false\n"


def run(ajar, house, options, turns=0.001, cycles=NEVER, more=NO_SAGE):
    """The seconds from the launch until she woke, and until each turn or cycle ended."""
    house.mkdir(exist_ok=True)
    rhythm = f"[rhythm]\nsteering_seconds = {turns}\ndeep_seconds = {cycles}\n"
    (house / "ajar.toml").write_text(rhythm + more)
    command = [*shlex.split(ajar), "--home", house, "run", *options.split()]
    began, marks = time.monotonic(), []
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, cwd=house, text=True, **pipes) as process:
        for line in process.stdout:
            if re.search(r" is awake in |^\S+ (Turn \d+: |Cycle \d+: spoke)", line):
                marks.append(time.monotonic() - began)
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{ajar} failed: {line}")
    print(f"{house.name} {options}: {[round(x, 1) for x in marks]}, {usage.ru_maxrss >> 10} MiB")
    return marks


def rows(house, query, *values):
    with closing(sqlite3.connect(house / "house.db")) as db:
        return db.execute(query, values).fetchall()


def tokens(house, during, last):
    """The prompt's, the reused and the new ones, of each of the `last` turns or cycles."""
    found = defaultdict(list)
    for number, counts in rows(
        house, "SELECT number, detail ->> 'tokens' FROM calls WHERE during = ?", during
    ):
        found[number] += [json.loads(counts)] if counts else []
    return [[*map(sum, zip(*found[n], strict=True))] for n in sorted(found)[-last:]]


def versions(folder, other):
    sides = {"ours": OURS, "theirs": other}
    taken = {side: defaultdict(list) for side in sides}
    for _ in range(ROUNDS):
        for side, ajar in sides.items():
            house, figures = folder / side, taken[side]
            # A new house takes one turn before its first cycle.
            *_, began, ended = run(ajar, house, "--no-wait --cycles 1", turns=NEVER, cycles=0.001)
            ((_, _, new),) = tokens(house, "cycle", 1)
            figures["a cycle, s"].append(ended - began)
            figures["a cycle's new token, ms"].append(1000 * (ended - began) / new)
            _, *ends = run(ajar, house, f"--no-wait --turns {TURNS}")
            figures["a later turn, s"] += [b - a for a, b in pairwise(ends)]
            counts = tokens(house, "turn", TURNS - 1)
            figures["its prompts reused, %"] += [100 * reused / of for of, reused, _ in counts]
            figures["its new tokens"] += [new for *_, new in counts]
    compare(taken)


def restart(folder, other):
    """Each house has had a turn. Ours has had a cycle too, whose conclusion it must read."""
    sides = {"ours": OURS, "theirs": other}
    taken = {side: defaultdict(list) for side in sides}
    run(OURS, folder / "ours", "--no-wait --cycles 1", turns=NEVER, cycles=0.001)
    run(other, folder / "theirs", "--no-wait --turns 1")
    for _ in range(ROUNDS):
        for side, ajar in sides.items():
            woke, ended = run(ajar, folder / side, "--no-wait --turns 1")
            taken[side]["the first turn, s"].append(ended - woke)
            taken[side]["the same from the launch, s"].append(ended)
    compare(taken)


def compare(taken):
    for name in taken["ours"]:
        ours, theirs = (median(figures[name]) for figures in taken.values())
        print(f"Median of {name}: {ours:.1f} against {theirs:.1f} ({theirs / ours:.2f}×)")


def busy(folder):
    """Each turn is the first in a copy of one house, with nothing left to chance."""
    cold = f'[models.default]\nrepo = "{DEFAULT_REPO}"\ntemperature = 0.0\n{NO_SAGE}'
    times = defaultdict(list)
    run(OURS, folder / "first", "--no-wait --turns 1", more=cold)
    for n, spins in enumerate((False, True) * ROUNDS):
        house = shutil.copytree(folder / "first", folder / f"{'busy' if spins else 'idle'}{n}")
        with subprocess.Popen([sys.executable, "-c", f"while {spins}: pass"]) as spinner:
            try:
                woke, ended = run(OURS, house, "--no-wait --turns 1", cycles=NEVER, more=cold)
            finally:
                spinner.kill()
        times[spins].append(ended - woke)
        print(tokens(house, "turn", 1))
    print(f"With a busy core: {median(times[True]) / median(times[False]):.2f} times as long")


def joining(folder, interval=45):
    house = folder / "joining"
    run(OURS, house, "--turns 5", turns=interval, more="[residents.sage]\nwake_seconds = 60\n")
    began = [at for (at,) in rows(house, "SELECT at FROM turns ORDER BY id")]
    print("Seconds late:", [round(b - a - interval, 1) for a, b in pairwise(began)])
    for during, number, end in rows(
        house, "SELECT during, number, max(at) FROM calls GROUP BY 1, 2 ORDER BY 3"
    ):
        print(f"The last call of {during} {number} is at {end - began[0]:.0f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        measure = {x.__name__: x for x in (versions, restart, busy, joining)}[sys.argv[1]]
        measure(Path(scratch), *sys.argv[2:])
