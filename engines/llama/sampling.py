"""Draws the next token."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass

import llama_cpp

from engines.llama.cache import Cache, Strand
from engines.llama.weights import Weights

PENALTY_WINDOW = 256


@dataclass(frozen=True)
class Dice:
    """How the next token is drawn."""

    temperature: float
    presence_penalty: float = 0.0
    repeat_penalty: float = 1.05
    top_k: int = 40
    top_p: float = 0.95


class Sampler:
    def __init__(self, weights: Weights, dice: Dice, so_far: Sequence[int]) -> None:
        self._chain = llama_cpp.llama_sampler_chain_init(
            llama_cpp.llama_sampler_chain_default_params()
        )
        for link in (
            llama_cpp.llama_sampler_init_top_k(dice.top_k),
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
        for token in so_far:
            llama_cpp.llama_sampler_accept(self._chain, token)

    def draw(self, cache: Cache, strand: Strand) -> int:
        return int(llama_cpp.llama_sampler_sample(self._chain, cache.context, strand.row))

    def close(self) -> None:
        llama_cpp.llama_sampler_free(self._chain)
