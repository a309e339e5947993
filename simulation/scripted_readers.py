"""Stands in for the sentence classifiers, so that a scripted story needs no encoder."""

import re
from collections import Counter

CUES = {
    "refusals": {"no": r"^No\W*$", "stop": "I refuse to read on", "decline": "I (refuse|decline)"},
    "consent": {"condition": r"\b[Ii]f\b", "grant": "^Yes"},
    "topics": {
        "past": "remember",
        "lately": "last letter",
        "span": "first letter",
        "thinking": "thinking",
        "concluded": "conclude",
        "reading": "weather",
        "time": "date",
    },
}


async def classify(weights, sentences):
    cues = CUES[weights]
    kinds = (next((k for k in cues if re.search(cues[k], one)), "other") for one in sentences)
    return [Counter([kind]) for kind in kinds]
