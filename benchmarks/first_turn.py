"""The time from a fresh clone to her first turn, by `make run` with empty caches.

python -m benchmarks.first_turn [COMMIT...]

It compares ea70f25 with HEAD by default. Each run downloads 7 GB and needs 25 GB in TMPDIR.
"""

import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
EMPTIED = ("AJAR_HOME", "AJAR_CACHE", "PIP_CACHE_DIR", "XDG_CACHE_HOME", "HF_HOME")
UNSET = ("DISCORD_TOKEN", "ANTHROPIC_API_KEY", "PYTHONPATH", "OMP_NUM_THREADS", "AJAR_ENCODER")
MARKS = {"converting": "Converting ", "awake": " is awake in ", "first turn": r"\bTurn 1\b"}


def measure(commit, folder):
    clone = folder / "ajar"
    subprocess.run(["git", "clone", "--quiet", "--no-checkout", ROOT, clone], check=True)
    subprocess.run(["git", "-C", clone, "checkout", "--quiet", "--detach", commit], check=True)
    environment = {name: value for name, value in os.environ.items() if name not in UNSET}
    environment |= {name: str(folder / name) for name in EMPTIED}
    began, before, seen, lines = time.monotonic(), os.times(), {}, []
    with subprocess.Popen(
        ["make", "run"],
        cwd=clone,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
    ) as make:
        try:
            for line in make.stdout:
                lines.append(line)
                for name in MARKS.keys() - seen.keys():
                    if re.search(MARKS[name], line):
                        seen[name] = time.monotonic() - began
                if "first turn" in seen:
                    break
            else:
                sys.exit(f"{''.join(lines[-30:])}\n{commit} took no turn.")
        finally:
            os.killpg(make.pid, signal.SIGTERM)
            make.communicate()
    cpu = sum(os.times()[2:4]) - sum(before[2:4])
    size = sum(file.lstat().st_size for file in (clone / ".venv").rglob("*"))
    told = ", ".join(f"{name} at {seconds:.0f} s" for name, seconds in seen.items())
    print(f"{commit[:7]}: {told}; {cpu:.0f} s of CPU; .venv holds {size / 1e9:.1f} GB", flush=True)
    return seen["first turn"]


if __name__ == "__main__":
    times = []
    for name in sys.argv[1:] or ["ea70f25", "HEAD"]:
        commit = subprocess.check_output(["git", "-C", ROOT, "rev-parse", name], text=True).strip()
        with tempfile.TemporaryDirectory() as folder:
            times.append(measure(commit, Path(folder)))
    if len(times) > 1:
        print(f"The last took {times[-1] / times[0]:.2f} of the first one's time.")
