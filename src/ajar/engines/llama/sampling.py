"""Draws the next token."""

import ctypes
import secrets
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import llama_cpp
import numpy as np
from numpy.typing import NDArray

from ajar.engines.llama.cache import Cache, Strand
from ajar.engines.llama.weights import Weights
from ajar.house.errors import AjarError

PENALTY_WINDOW = 256
LIKELIEST = 256
"""A grammar is tried on these tokens first: checking the whole vocabulary is slow."""

DRY = DRY_MULTIPLIER, DRY_BASE, DRY_ALLOWED = 0.8, 1.75, 2
"""llama.cpp's "don't repeat yourself": a penalty that grows with the length of a repeated run."""

_CANDIDATE = np.dtype([("id", np.int32), ("logit", np.float32), ("p", np.float32)])


@dataclass(frozen=True)
class Dice:
    """How the next token is drawn."""

    temperature: float
    presence_penalty: float = 0.0
    repeat_penalty: float = 1.05
    top_k: int = 40
    top_p: float = 0.95
    grammar: str | None = None
    """In GBNF, starting at `root`."""
    unlike: Sequence[Sequence[int]] = ()
    """Earlier texts that `DRY` takes as already said."""
    not_first: str | None = None
    """A sign with which the answer cannot begin."""

    def described(self) -> dict[str, object]:
        settings = asdict(self) | {"unlike": None, "dry": DRY if self.unlike else None}
        return {name: value for name, value in settings.items() if value is not None}


class Sampler:
    def __init__(self, weights: Weights, dice: Dice, so_far: Sequence[int]) -> None:
        self._chain = llama_cpp.llama_sampler_chain_init(
            llama_cpp.llama_sampler_chain_default_params()
        )
        for link in (
            llama_cpp.llama_sampler_init_top_k(dice.top_k),
            *([_dry(weights, dice.unlike)] if dice.unlike else []),
            llama_cpp.llama_sampler_init_penalties(
                weights.vocabulary_size,
                PENALTY_WINDOW,
                dice.repeat_penalty,
                0,
                dice.presence_penalty,
            ),
            llama_cpp.llama_sampler_init_temp(dice.temperature),
            llama_cpp.llama_sampler_init_top_p(dice.top_p, 1),
            llama_cpp.llama_sampler_init_dist(secrets.randbits(31)),
        ):
            llama_cpp.llama_sampler_chain_add(self._chain, link)
        self._grammar = None
        if dice.grammar is not None:
            rules = dice.grammar.encode()
            self._grammar = llama_cpp.llama_sampler_init_grammar(weights.vocab, rules, b"root")
            if not self._grammar:
                llama_cpp.llama_sampler_free(self._chain)
                raise AjarError("llama.cpp could not read the grammar")
        self._barred = [] if so_far or not dice.not_first else weights.starting_with(dice.not_first)
        for token in so_far:
            self._accept(token)

    def draw(self, cache: Cache, strand: Strand, back: int = 0) -> int:
        if self._barred:
            cache.logits(strand, back)[self._barred], self._barred = -np.inf, []
        if self._grammar is None:
            row = strand.row - back
            return int(llama_cpp.llama_sampler_sample(self._chain, cache.context, row))
        logits = cache.logits(strand, back)
        allowed = self._allowed(logits, np.argpartition(logits, -LIKELIEST)[-LIKELIEST:])
        if not allowed.size:
            allowed = self._allowed(logits, np.arange(logits.size))
        if not allowed.size:
            raise RuntimeError("the model's vocabulary has no token that fits the grammar")
        drawn = _applied(self._chain, allowed)
        token = int(drawn.data[drawn.selected].id)
        self._accept(token)
        return token

    def close(self) -> None:
        llama_cpp.llama_sampler_free(self._chain)
        if self._grammar is not None:
            llama_cpp.llama_sampler_free(self._grammar)

    def _accept(self, token: int) -> None:
        llama_cpp.llama_sampler_accept(self._chain, token)
        if self._grammar is not None:
            llama_cpp.llama_sampler_accept(self._grammar, token)

    def _allowed(self, logits: NDArray[np.float32], tokens: NDArray[np.intp]) -> NDArray[np.void]:
        candidates = np.zeros(tokens.size, _CANDIDATE)
        candidates["id"], candidates["logit"] = tokens, logits[tokens]
        _applied(self._grammar, candidates)
        allowed: NDArray[np.void] = candidates[np.isfinite(candidates["logit"])]
        return allowed


def _dry(weights: Weights, texts: Sequence[Sequence[int]]) -> Any:
    """One mark stands before each text and before the new one, so a repeated opening counts."""
    mark = weights.plain("\0")
    said = [token for text in (*texts, ()) for token in (*mark, *text)]
    sampler = llama_cpp.llama_sampler_init_dry(
        weights.vocab, DRY_MULTIPLIER, DRY_BASE, DRY_ALLOWED, len(said) + PENALTY_WINDOW, None, 0
    )
    for token in said:
        llama_cpp.llama_sampler_accept(sampler, token)
    return sampler


def _applied(sampler: Any, candidates: NDArray[np.void]) -> llama_cpp.llama_token_data_array:
    """Runs a sampler on `candidates`, in place."""
    data = candidates.ctypes.data_as(llama_cpp.llama_token_data_p)
    array = llama_cpp.llama_token_data_array(data, candidates.size, -1, False)
    llama_cpp.llama_sampler_apply(sampler, ctypes.byref(array))
    return array
