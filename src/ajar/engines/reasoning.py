"""Tells a model's words from its reasoning, and from the markers that a server left round them."""

import re

_TAG = r"(?:\w+:)?(?:think|thinking|thought|reasoning)(?::\w+)?"
_OPENS = rf"<{_TAG}>|\[THINK\]|◁think▷|<\|START_THINKING\|>|<\|channel>|<\|think\|>"
_CLOSES = rf"</{_TAG}>|\[/THINK\]|◁/think▷|<\|END_THINKING\|>|<channel\|>"
# gpt-oss writes in channels, of which only the final one is speech.
_CHANNELS = r"(?:<\|start\|>assistant)?<\|channel\|>"
_FINAL = rf"{_CHANNELS}final[^<]*(?:<\|constrain\|>[^<]*)?<\|message\|>"

MARKER = re.compile(rf"{_OPENS}|{_CLOSES}|<\|(?:channel|message|start|end)\|>")
"""The control tokens without which reasoning could not be told from speech."""

_REASONING = re.compile(
    rf"\A.*{_FINAL}|\A\s*{_CHANNELS}.*|\Aanalysis\S.*?assistantfinal"
    rf"|^\s*(?:{_OPENS}).*?(?:{_CLOSES})|\A\s*(?:{_OPENS}).*"
    # Some templates open it in the prompt. A closing tag that she only mentions follows a space
    # or a quotation mark, and does not end its line.
    rf"|\A(?:(?!{_OPENS}).)*?(?:(?<![ `'\"“])(?:{_CLOSES})|(?:{_CLOSES})(?=\n))",
    re.DOTALL | re.MULTILINE | re.IGNORECASE,
)
_END_MARKERS = re.compile(r"(?:<\|\w+\|>|</s>|<end_of_turn>|<turn\|>)\s*\Z")


def spoken_part(raw: str) -> str:
    while (less := _REASONING.sub("", raw, count=1)) != raw:
        raw = less
    return _END_MARKERS.sub("", raw).strip()


def with_reasoning(reasoning: str, words: str) -> str:
    """One output for the record, from a server that sends the two apart."""
    inside = MARKER.sub(lambda marker: f"{marker[0][0]}\u200b{marker[0][1:]}", reasoning)
    return f"<think>{inside}</think>\n{words}" if reasoning.strip() else words
