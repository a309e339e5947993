"""Brings samples of any rate down to the few kilohertz in which hum is looked for."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Samples = NDArray[np.float32]
Reals = NDArray[np.float64]

WORKING_RATE = 2400
# With this window, flat to 0.39 of the new rate, and what would fold there is 90 dB down.
_TAPS_PER_OUTPUT = 27
_KAISER_BETA = 9.0


@dataclass(frozen=True)
class Sound:
    samples: Samples
    rate: float
    power: float
    """The mean square before filtering: what artefacts of rounding and folding scale with."""

    @property
    def seconds(self) -> float:
        return len(self.samples) / self.rate

    def between(self, start: float, end: float) -> "Sound":
        first, last = (round(min(at, self.seconds) * self.rate) for at in (start, end))
        return Sound(self.samples[first:last], self.rate, self.power)


def decimated(blocks: Iterable[Samples], length: int, rate: float) -> Sound:
    """`length` samples, given in blocks of any size, of which only one is held at a time."""
    factor = max(1, int(rate // WORKING_RATE))
    taps = _low_pass(factor)
    reach = len(taps) - 1
    samples = np.empty(length // factor, np.float32)
    pending = np.empty(0, np.float32)
    filled, energy = 0, 0.0
    for block in blocks:
        energy += float(np.square(block).sum(dtype=np.float64))
        pending = np.concatenate([pending, block])
        rows = len(pending) // factor
        if (count := rows - reach) > 0:
            # A polyphase filter as one matrix product, several times faster than `upfirdn`.
            partial = taps @ pending[: rows * factor].reshape(rows, factor).T
            samples[filled : filled + count] = sum(
                row[lag : lag + count] for lag, row in enumerate(partial)
            )
            filled += count
            pending = pending[count * factor :]
    return Sound(samples[:filled], rate / factor, energy / length)


def _low_pass(factor: int) -> Samples:
    if factor == 1:
        return np.ones((1, 1), np.float32)
    size = _TAPS_PER_OUTPUT * factor
    taps = np.sinc((np.arange(size) - (size - 1) / 2) / factor) * np.kaiser(size, _KAISER_BETA)
    return np.asarray(taps / taps.sum(), np.float32).reshape(-1, factor)
