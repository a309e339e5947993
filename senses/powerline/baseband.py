"""Each harmonic as a slow complex signal, whose phase is that harmonic's gain on a steady tone."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy import fft

from ajar.senses.powerline.comb import Comb
from ajar.senses.powerline.sound import Reals, Sound

Phasors = NDArray[np.complex64]

_WINDOW_SECONDS = 0.16
_HOP_SECONDS = 0.04
# Blackman-Harris: a neighbouring harmonic leaks in 92 dB down.
_WINDOW_TERMS = (0.35875, -0.48829, 0.14128, -0.01168)
_LEAKAGE = 1e-9
_NOISE_REACH_HZ = 4.0


@dataclass(frozen=True)
class Baseband:
    phasors: Phasors
    """One row for each order."""
    orders: NDArray[np.int64]
    centre_hz: float
    seconds: Reals
    """When each column was, from the start of the sound."""
    frames: int
    response: Reals
    """The window's power gain at each bin of a frame's spectrum."""

    @classmethod
    def of(cls, sound: Sound, comb: Comb) -> "Baseband":
        centre_hz = float(comb.track_hz.mean())
        length, hop = round(_WINDOW_SECONDS * sound.rate), round(_HOP_SECONDS * sound.rate)
        angle = 2 * np.pi * (np.arange(length) + 0.5) / length
        window = np.cos(np.outer(angle, range(len(_WINDOW_TERMS)))) @ _WINDOW_TERMS
        window /= window.sum()
        turns = -2j * np.pi * comb.orders[:, None] * centre_hz
        kernel = window * np.exp(turns * np.arange(length) / sound.rate)
        pieces = sliding_window_view(sound.samples, length)[::hop]
        starts = np.arange(len(pieces)) * hop / sound.rate
        phasors = np.empty((len(comb.orders), len(pieces)), np.complex64)
        for first in range(0, len(pieces), 1024):
            span = slice(first, first + 1024)
            phasors[:, span] = (kernel @ pieces[span].T) * np.exp(turns * starts[span])
        frames = len(comb.track_hz)
        bins = len(pieces) // frames
        response = np.abs(fft.fft(window, bins * hop)[fft.fftfreq(bins, 1 / bins).astype(int)]) ** 2
        middles = starts + length / 2 / sound.rate
        return cls(phasors, comb.orders, centre_hz, middles, frames, response)

    @property
    def hop(self) -> float:
        return float(self.seconds[1] - self.seconds[0])

    def unwound(self, phase: Reals) -> Phasors:
        """The phasors with the fundamental's `phase` taken out: still, if it is the true one."""
        still = self.phasors.copy()
        for row, order in zip(still, self.orders, strict=True):
            row *= np.exp(-1j * order * phase)
        return still

    def in_frames(self, phasors: Phasors) -> Phasors:
        """Indexed by order, frame and time."""
        size = len(self.response)
        return phasors[:, : self.frames * size].reshape(len(phasors), self.frames, size)

    def centred(self, still: Phasors) -> NDArray[np.bool]:
        """Which rows hold more at the harmonic itself than just beside it, where strangers lie."""
        beside = [0, 1, 2, 3, -3, -2, -1]
        spectra = (np.abs(fft.fft(rows)[:, beside]) ** 2 for rows in self.in_frames(still))
        return np.array([power.sum(axis=0).argmax() == 0 for power in spectra], bool)

    def noise(self, still: Phasors) -> Reals:
        """For each order, the variance of one column, were the columns independent."""
        framed = self.in_frames(still)
        size = framed.shape[-1]
        near = np.abs(fft.fftfreq(size, self.hop)) <= max(_NOISE_REACH_HZ, 3 / (size * self.hop))
        near[0] = False
        noise = np.empty(len(framed))
        for index, rows in enumerate(framed):
            power = np.abs(fft.fft(rows)[:, near]) ** 2 / (size * self.response[near])
            # The mean is the better estimate, once any stray tone has been cut down.
            ceiling = 8 * np.median(power, axis=1, keepdims=True)
            noise[index] = np.minimum(power, ceiling).mean()
        strongest = float((np.abs(framed.mean(axis=2)) ** 2).mean(axis=1).max())
        return np.asarray(np.maximum(noise, strongest * size * _LEAKAGE))
