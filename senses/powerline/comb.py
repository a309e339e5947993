"""Decides whether there is hum, by looking for a comb of harmonics, and roughly follows it."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy import fft, ndimage

from ajar.senses.powerline.sound import Reals, Sound

GRIDS = (50, 60)
HIGHEST_ORDER = 15
SEARCH_HZ = 1.1
FRAME_SECONDS = 8.0
"""About as long as a real grid's high harmonics stay within one bin."""
STRONG_SNR = 50.0
"""A harmonic with this ratio of power to noise in each frame can be followed by itself."""

# Set by `benchmarks/powerline.py false-hum`, for a few false hums in 10,000 captures at most.
_ENOUGH_EVIDENCE = 10.5
_CLEAR_HEIGHT = 10.0
_DYNAMIC_RANGE = 1e-9
_PADDING = 4
_STEP_HZ = 0.004
"""How far a grid's frequency typically moves from one frame to the next."""
_LONGEST_STEP_HZ = 0.25


@dataclass(frozen=True)
class Comb:
    nominal_hz: int
    orders: NDArray[np.int64]
    """Those that the sample rate can carry."""
    track_hz: Reals
    """The mains frequency in each of some equal frames."""


def find(sound: Sound) -> list[Comb]:
    """The grids whose hum stands out of the noise, the likelier first."""
    frames = max(1, round(sound.seconds / FRAME_SECONDS))
    length = len(sound.samples) // frames
    bin_hz = sound.rate / length
    offsets = np.arange(-SEARCH_HZ, SEARCH_HZ, bin_hz / (2 * HIGHEST_ORDER))
    orders = {grid: _orders(grid, sound.rate) for grid in GRIDS}
    teeth = {grid: np.outer(orders[grid], grid + offsets) for grid in GRIDS}
    heights = {grid: np.empty((frames, *teeth[grid].shape), np.float32) for grid in GRIDS}
    mean_power = np.zeros(1)
    for frame in range(frames):
        hz, power = _spectrum(sound, frame * length, length)
        height = _whitened(hz, power, sound.power)
        mean_power = mean_power + power * (height > _CLEAR_HEIGHT) / frames
        for grid in GRIDS:
            heights[grid][frame] = np.interp(teeth[grid], hz, height)

    found = []
    for grid in GRIDS:
        support = _support(heights[grid], orders[grid])
        evidence = _evidence(support, orders[grid])
        best = int(evidence.argmax())
        if evidence[best] <= _ENOUGH_EVIDENCE:
            continue
        heard = support[:, best] > 0
        if strong := np.flatnonzero(support[:, best] > STRONG_SNR * frames).tolist():
            # Enough to go by. A higher tone may be a stranger that only happens to lie near.
            heard[strong[0] + 1 :] = False
        track = _follow(heights[grid][:, heard].sum(axis=1), grid + offsets, best)
        order = orders[grid][(support[:, best] > support[:, best].max() / 10).argmax()]
        if not _is_overtone(order, float(track.mean()), hz, mean_power):
            found.append((evidence[best], Comb(grid, orders[grid], track)))
    return [comb for _, comb in sorted(found, key=lambda pair: -pair[0])]


def surprise(height: Reals, frames: int) -> Reals:
    """The log likelihood ratio of a tone to noise, given a bin's mean height over the noise."""
    # Averaging many frames would otherwise turn a slight misjudgement of the floor into a tone.
    excess = np.maximum(height - 0.3 * (1 - 1 / frames), 1)
    return np.asarray(frames * (excess - 1 - np.log(excess)))


def _orders(grid: int, rate: float) -> NDArray[np.int64]:
    # A tone close under half the rate cannot be told from its own mirror image.
    return np.arange(1, min(HIGHEST_ORDER, int((rate / 2 - 12) / (grid + SEARCH_HZ))) + 1)


def _spectrum(sound: Sound, start: int, length: int) -> tuple[Reals, Reals]:
    samples = sound.samples[start : start + length].astype(np.float64)
    edge = np.minimum(np.arange(length), np.arange(length)[::-1]) / (length / 10)
    window = np.sin(np.pi / 2 * np.minimum(edge, 1)) ** 2
    size = _PADDING * fft.next_fast_len(length, real=True)
    power = np.abs(fft.rfft((samples - samples.mean()) * window, size) / window.sum()) ** 2
    return fft.rfftfreq(size, 1 / sound.rate), power


def _whitened(hz: Reals, power: Reals, whole_power: float) -> Reals:
    """A spectrum scaled so that noise of any colour is exponential with mean 1."""
    # The wide median is the steadier; the narrow one keeps a resonance from passing for a tone.
    bins = power[::_PADDING]
    narrow, wide = (2 * max(8, round(reach / hz[_PADDING])) + 1 for reach in (2.5, 15))
    medians = [ndimage.median_filter(bins, width, mode="mirror") for width in (narrow, wide)]
    floor = np.maximum(medians[0] / 1.2, medians[1]) / np.log(2)
    floor = np.maximum(floor, max(whole_power * _DYNAMIC_RANGE, 1e-30))
    height = power / np.interp(hz, hz[::_PADDING], floor)

    # What lies well under a near neighbour is that neighbour's side lobe.
    side_lobe = power < ndimage.maximum_filter1d(power, 16 * _PADDING + 1) / 4
    height[side_lobe] = np.minimum(height[side_lobe], 1)
    # The floor is itself an estimate, worth this many bins, which fattens the tail of `height`.
    worth = 0.4 * wide
    return np.asarray(worth * np.log1p(height / worth))


def _support(heights: NDArray[np.float32], orders: NDArray[np.int64]) -> Reals:
    """For each order and candidate. A higher order spans more bins, so luck favours it more."""
    found = surprise(heights.mean(axis=0, dtype=np.float64), len(heights))
    return np.asarray(np.maximum(found - 1 - np.log(orders)[:, None], 0))


def _evidence(support: Reals, orders: NDArray[np.int64]) -> Reals:
    """Support that no other source explains: 400 Hz and its overtones also fit a 50 Hz comb."""
    rest = [support[orders % other != 0].sum(axis=0) for other in range(4, HIGHEST_ORDER + 1)]
    return np.asarray(np.min(rest, axis=0))


def _is_overtone(order: int, mains_hz: float, hz: Reals, tones: Reals) -> bool:
    """Whether the comb's lowest tooth belongs to a finer series, as 180 Hz does to 45 Hz."""
    peaks = ndimage.maximum_filter1d(tones, _PADDING + 1)
    for number in range(2, 7):
        if order % number:
            series = order * mains_hz * np.array([number - 1, number, number + 1]) / number
            below, tooth, above = np.interp(series, hz, peaks, right=0)
            if min(below, above) > tooth / 10 > 0:
                return True
    return False


def _follow(heights: NDArray[np.float32], hz: Reals, best: int) -> Reals:
    """The likeliest path through the frames that starts near `best`, by Viterbi's algorithm."""
    reach = round(_LONGEST_STEP_HZ / (hz[1] - hz[0]))
    steps = np.arange(-reach, reach + 1)
    cost = np.abs(steps) * (hz[1] - hz[0]) / _STEP_HZ
    start = np.where(np.abs(hz - hz[best]) <= 2 * _LONGEST_STEP_HZ, 0, -np.inf)
    score, came_from = start + heights[0], []
    for frame in heights[1:]:
        options = sliding_window_view(np.pad(score, reach, constant_values=-np.inf), len(steps))
        options = options - cost
        came_from.append(steps[options.argmax(axis=1)])
        score = options.max(axis=1) + frame
    path = [int(score.argmax())]
    for step in reversed(came_from):
        path.append(path[-1] + int(step[path[-1]]))
    return hz[path[::-1]]
