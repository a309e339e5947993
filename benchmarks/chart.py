"""Draws the result of `ajar bench`.

ajar bench --json --peer-url URL | python -m benchmarks.chart speed.png
"""

import json
import sys

from matplotlib.figure import Figure

WAYS = {
    "sequential_seconds": "Llama, one seat after another",
    "peer_seconds": "llama-server",
    "ajar_seconds": "ajar",
    "roof_seconds": "The compute roof",
}

took = json.load(sys.stdin)
shown = {label: took[key] for key, label in reversed(WAYS.items()) if took[key]}
figure = Figure(figsize=(7, 2.4), layout="constrained")
axes = figure.subplots()
colours = ["#1f6f8b" if label == "ajar" else "#b8bcc2" for label in shown]
axes.bar_label(axes.barh(list(shown), list(shown.values()), color=colours), fmt="%.0f s", padding=4)
axes.set_title(f"One deep cycle: {took['model']}, {took['threads']} threads", loc="left", size=10)
axes.spines[["top", "right", "bottom"]].set_visible(False)
axes.set_xticks([])
figure.savefig(sys.argv[1], dpi=120)
