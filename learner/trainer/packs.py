"""Lays rows out in tokens, several behind one copy of the opening that they share."""

import json
import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from transformers import AutoTokenizer

from ajar.learner.corpus import Row

ROWS_PER_PACK = 4
OPENING_TOKENS = 192
ASK_TOKENS = 96
WORDS_TOKENS = 128

_SLOT = "\ue000"


@dataclass(frozen=True)
class Pack:
    """Each row sees the opening and itself alone, from the positions that it would have alone."""

    tokens: Tensor
    positions: Tensor
    sees: Tensor
    learned: Tensor
    """Where in `tokens` her words are."""


class Layout:
    """The chat template's, as her engine uses it: no text in a row can become a control token."""

    def __init__(self, source: Path) -> None:
        tokenizer: Any = AutoTokenizer.from_pretrained(source)
        frame = tokenizer.apply_chat_template(
            [{"role": role, "content": _SLOT} for role in ("system", "user")],
            tokenize=False,
            add_generation_prompt=True,
            enable_thinking=False,
        )
        self._before_opening, self._before_ask, self._before_words = (
            tokenizer.encode(piece, add_special_tokens=False) for piece in frame.split(_SLOT)
        )
        self.end: int = tokenizer.eos_token_id
        self._marked = tokenizer.backend_tokenizer
        unmarked = json.loads(self._marked.to_str()) | {"added_tokens": []}
        self._plain = type(self._marked).from_str(json.dumps(unmarked))

    def cue(self, row: Row) -> list[int]:
        return self._opening(row) + self._ask(row)

    def text(self, tokens: Sequence[int]) -> str:
        return str(self._marked.decode(tokens)).strip()

    def packs(self, rows: Sequence[Row]) -> list[Pack]:
        """In a shuffled order that is the same each time."""
        dice = random.Random(0)
        sharing = defaultdict(list)
        for row in dice.sample(rows, len(rows)):
            sharing[row.opening].append(row)
        packs = [
            self._pack(group[start : start + ROWS_PER_PACK])
            for group in sharing.values()
            for start in range(0, len(group), ROWS_PER_PACK)
        ]
        return dice.sample(packs, len(packs))

    def _pack(self, rows: Sequence[Row]) -> Pack:
        tokens = self._opening(rows[0])
        shared = len(tokens)
        positions, owners, learned = list(range(shared)), [0] * shared, list[int]()
        for n, row in enumerate(rows, 1):
            # Words that are shortened lose their end marker, or she would learn to break off.
            ask, words = self._ask(row), [*self._spelled(row.words), self.end][:WORDS_TOKENS]
            tokens += ask + words
            learned += range(len(tokens) - len(words), len(tokens))
            positions += range(shared, shared + len(ask) + len(words))
            owners += [n] * (len(ask) + len(words))
        owner = torch.tensor(owners)
        sees = ((owner[:, None] == owner) | (owner == 0)).tril()
        return Pack(torch.tensor(tokens), torch.tensor(positions), sees, torch.tensor(learned))

    def _opening(self, row: Row) -> list[int]:
        return [*self._before_opening, *self._spelled(row.opening)[:OPENING_TOKENS]]

    def _ask(self, row: Row) -> list[int]:
        return [*self._before_ask, *self._spelled(row.ask)[-ASK_TOKENS:], *self._before_words]

    def _spelled(self, text: str) -> list[int]:
        return list(self._plain.encode(text, add_special_tokens=False).ids)
