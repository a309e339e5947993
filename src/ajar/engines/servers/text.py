"""Text as a server will read it: its likely tokens, and none that is a control token."""

import re

from ajar.house.prompts.markers import MARKER_START

_WORD_PIECE = re.compile(rb" ?[A-Za-z][a-z]{0,2}|.", re.DOTALL)


def estimate_tokens(text: str) -> int:
    """Errs high, since a server cannot be asked: three letters a token, else one a byte."""
    return len(_WORD_PIECE.findall(text.encode()))


def defused(text: str) -> str:
    """`text` with a zero-width space in whatever a server could take for a control token."""
    return MARKER_START.sub("\\g<0>\u200b", text)
