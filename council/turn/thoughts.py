"""Sets her move apart from what she thinks, as `think.txt` words the two.

Shown how her last thought ended, a small model ends every later one so, and never chooses again.
"""

import re

_MOVE = re.compile(r"\s*\bNext, I\b.*", re.DOTALL)
_ASKING = re.compile(r"\n.*\bNext, I\b.*")


def without_move(thought: str | None) -> str:
    return _MOVE.sub("", thought or "")


def without_asking_for_move(question: str) -> str:
    return _ASKING.sub("", question)
