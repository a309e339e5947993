"""From sound to a reading: quieten bursts, find the comb, lock on, and measure the harmonics."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from scipy import ndimage

from ajar.senses.powerline import comb
from ajar.senses.powerline.baseband import Baseband
from ajar.senses.powerline.phase import Lock, lock
from ajar.senses.powerline.reading import Harmonic, Hum, Reading
from ajar.senses.powerline.sound import Reals, Sound

BAND_HZ = 0.9
"""A working grid stays closer than this to 50 or 60 Hz. A ripple further off is something else."""
_HEARD = 7.0
_SHORTEST_PART_SECONDS = 1.0
_ONSET_SECONDS = 0.2
_BURST_SECONDS = 0.1
"""A whole number of cycles on both grids, so that hum itself is no burst."""


@dataclass(frozen=True)
class Analysis:
    reading: Reading
    sound: Sound
    track: tuple[Reals, Reals] | None = None
    """Seconds, and the mains frequency then."""


@dataclass(frozen=True)
class _Found:
    hum: Hum
    locked: Lock
    seconds: Reals


def analyse(channels: Iterable[Sound]) -> Analysis:
    """Of the channel in which the hum is clearest."""
    return max(
        map(_analyse, channels),
        key=lambda analysis: analysis.reading.hum.snr_db if analysis.reading.hum else -np.inf,
    )


def _analyse(sound: Sound) -> Analysis:
    _quieten_bursts(sound)
    found, start = _hum_in(sound), 0.0
    if found is None:
        return Analysis(Reading(seconds=sound.seconds, hum=None), sound)
    first, last = _humming(sound, *found.locked.strong)
    part = sound.between(first, last)
    if _SHORTEST_PART_SECONDS < part.seconds < sound.seconds and (again := _hum_in(part)):
        found, start = again, first
        unheard = 1 - part.seconds / sound.seconds
        doubt = math.hypot(found.hum.uncertainty_hz, 2 * unheard * found.locked.hz.std())
        found = replace(found, hum=found.hum.model_copy(update={"uncertainty_hz": doubt}))
    track = (start + found.seconds[1:], found.locked.hz)
    return Analysis(Reading(seconds=sound.seconds, hum=found.hum), sound, track)


def _humming(sound: Sound, first: float, last: float) -> tuple[float, float]:
    """The span without a silent start or end, through which the phase could only be guessed."""

    def hums(part: Sound) -> bool:
        return part.seconds > _SHORTEST_PART_SECONDS and bool(comb.find(part))

    # Hum that is merely quieter outside the span is still worth following.
    quiet_start = first and not hums(sound.between(0, max(first - _ONSET_SECONDS, 0)))
    quiet_end = last < math.inf and not hums(sound.between(last + _ONSET_SECONDS, math.inf))
    return (
        first + _ONSET_SECONDS if quiet_start else 0,
        max(last - _ONSET_SECONDS, 0) if quiet_end else math.inf,
    )


def _hum_in(sound: Sound) -> _Found | None:
    for candidate in comb.find(sound):
        band = Baseband.of(sound, candidate)
        locked = lock(band, candidate.track_hz)
        if locked and (hum := _measure(band, locked, candidate.nominal_hz)):
            return _Found(hum, locked, band.seconds)
    return None


def _quieten_bursts(sound: Sound) -> None:
    """Turns down a door slam or a passing transmitter, in place: an hour is too much to copy."""
    samples = sound.samples
    size = round(_BURST_SECONDS * sound.rate)
    blocks = samples[: len(samples) // size * size].reshape(-1, size)
    samples -= np.median(blocks.mean(axis=1))
    power = np.einsum("ij,ij->i", blocks, blocks)
    if not power.any():
        return
    ceiling = 4 * np.median(power[power > 0])
    gain = np.sqrt(ceiling / np.maximum(ndimage.maximum_filter1d(power, 3), ceiling))
    middles = (np.arange(len(gain)) + 0.5) * size
    for start in range(0, len(samples), 2**18):
        part = samples[start : start + 2**18]
        part *= np.interp(start + np.arange(len(part)), middles, gain)


def _measure(band: Baseband, locked: Lock, nominal_hz: int) -> Hum | None:
    if abs(locked.mean_hz - nominal_hz) + 2 * locked.uncertainty_hz > BAND_HZ:
        return None
    still = band.unwound(locked.phase)
    framed = band.in_frames(still)
    # Frame by frame, because a change of load turns one harmonic's phase against another's.
    power = (np.abs(framed.mean(axis=2)) ** 2).mean(axis=1, dtype=np.float64)
    noise = band.noise(still) / framed.shape[2]
    heard = comb.surprise(power / noise, band.frames) > _HEARD
    heard &= band.centred(still)
    if not heard.any():
        return None
    orders, power, noise = band.orders[heard], (power - noise)[heard], noise[heard]
    reference = 0 if orders[0] == 1 else power.argmax()
    levels, ratios = 10 * np.log10([power / power[reference], power / noise])
    return Hum(
        nominal_hz=nominal_hz,
        frequency_hz=locked.mean_hz,
        uncertainty_hz=locked.uncertainty_hz,
        snr_db=round(10 * np.log10((power / noise).sum()), 1),
        reference_order=int(orders[reference]),
        harmonics=[
            Harmonic(order=int(order), level_db=round(level, 2), snr_db=round(ratio, 1))
            for order, level, ratio in zip(orders, levels, ratios, strict=True)
        ],
    )
