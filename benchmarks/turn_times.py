"""How long a house's turns and cycles took, from its record.

python -m benchmarks.turn_times HOUSE

A time is the sum of the model's calls, so it leaves out turns that ran between a cycle's stages.
"""

import json
import sqlite3
import sys
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from statistics import median


def calls_by_occasion(db, during):
    found = defaultdict(list)
    for number, purpose, detail in db.execute(
        "SELECT number, purpose, detail FROM calls WHERE during = ? AND outcome != 'fault'",
        [during],
    ):
        found[number].append({"purpose": purpose, **json.loads(detail)})
    return found


def describe(label, turns):
    if not turns:
        return
    seconds = [sum(call["seconds"] for call in turn) for turn in turns]
    print(
        f"{len(turns)} turns {label}: median {median(seconds):.1f} s, "
        f"{min(seconds):.1f} to {max(seconds):.1f}"
    )
    for purpose in ("thought", "dial"):
        made = [call for turn in turns for call in turn if call["purpose"] == purpose]
        prompt, reused, new = (sum(call["tokens"][n] for call in made) for n in range(3))
        print(
            f"  {purpose}: median {median(call['seconds'] for call in made):.1f} s; on average "
            f"{prompt / len(made):.0f} prompt tokens, {reused / prompt:.0%} reused, "
            f"and {new / len(made):.0f} new"
        )


def main(house):
    with closing(sqlite3.connect(Path(house, "house.db"))) as db:
        turns, cycles = calls_by_occasion(db, "turn"), calls_by_occasion(db, "cycle")
        moves = dict(db.execute("SELECT turn, move FROM dial"))
    kinds = defaultdict(list)
    for number, turn in turns.items():
        delivers = moves.get(number - 1, "").startswith(("OPEN", "SCAN", "SKIP", "SEND"))
        kind = "with a delivery" if delivers else "with no delivery"
        kinds["on a cold cache" if number == 1 else kind].append(turn)
    for label, alike in kinds.items():
        describe(label, alike)
    for number, cycle in cycles.items():
        stages = defaultdict(float)
        for call in cycle:
            stages[call["purpose"]] = max(stages[call["purpose"]], call["seconds"])
        new = sum(call["tokens"][2] for call in cycle)
        print(f"cycle {number}: {sum(stages.values()):.0f} s, {new:,} new tokens")


if __name__ == "__main__":
    main(*sys.argv[1:])
