"""Locks on to the mains phase. Its whole advance, over the time it took, is the mean frequency."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import fft, ndimage

from ajar.senses.powerline.baseband import Baseband, Phasors
from ajar.senses.powerline.comb import STRONG_SNR
from ajar.senses.powerline.sound import Reals

_ROUNDS = 8
_WANDERS = np.geomspace(1e-7, 1e-1, 19)
"""How fast the frequency may walk at random, in Hz/√s. Real grids are near 1e-3."""
_UNHEARD_HZ = 0.02
"""How far a grid is likely to be from its last known frequency while its hum is lost."""
_JUMP_HZ = 0.04
"""No grid strays this far and returns within a second or so: that is a splice, or lost samples."""


@dataclass(frozen=True)
class Lock:
    phase: Reals
    """Of the fundamental, in radians ahead of the baseband's centre frequency."""
    hz: Reals
    """The mains frequency between each column and the next."""
    mean_hz: float
    uncertainty_hz: float
    strong: tuple[float, float]
    """The seconds between which the hum is near its full strength."""


def lock(band: Baseband, track_hz: Reals) -> Lock | None:
    """Gauss-Newton on all usable harmonics at once. None if they do not hold a phase."""
    phase = _first_guess(band, track_hz)
    for done in range(_ROUNDS):
        still = band.unwound(phase)
        noise = band.noise(still)
        tones = still.mean(axis=1)
        snr = np.abs(tones) ** 2 * len(phase) / noise
        usable = _usable(band, still, snr, settled=done >= _ROUNDS // 2)
        if not usable.any():
            return None
        weights = (usable * band.orders * tones.conj() / noise).astype(np.complex64)
        information = float((band.orders * weights * tones).real.sum())
        error = (weights @ still).imag / information
        # 1 where the hum has its average strength. A step sized for that overshoots above it.
        present = ((band.orders * weights).astype(np.complex64) @ still).real / information
        strength = ndimage.uniform_filter1d(present, len(phase) // band.frames)
        measured = phase + error / np.maximum(strength, 1)
        phase, slope, variance = _smoothed(measured, 1 / (2 * information), band.hop)

    followed = np.diff(phase) / (2 * np.pi * band.hop)
    hz, jumps = _without_jumps(followed, band.hop)
    mean = slope / (2 * np.pi) + float((hz - followed).mean())
    # The windows stop short of both ends of the sound, where the frequency is carried on.
    margin, whole = band.seconds[0] - band.hop / 2, band.seconds[0] + band.seconds[-1]
    mean += (hz[0] + hz[-1] - 2 * mean) * margin / whole
    frame_snr = float(snr[usable].sum()) / band.frames
    lost = float((strength < min(0.3, 1 - 3 / np.sqrt(frame_snr))).mean())
    doubts = (
        np.sqrt(variance * (1 + jumps)) / (2 * np.pi),
        lost * _UNHEARD_HZ,
        float(hz.std()) * (margin + jumps) / whole,
        _slipped(phase * band.orders[snr.argmax()], frame_snr, band.frames)
        / (band.orders[snr.argmax()] * whole),
    )
    strong = _strong_span(band, present, float(snr[usable].sum()))
    return Lock(phase, band.centre_hz + hz, band.centre_hz + mean, math.hypot(*doubts), strong)


def _without_jumps(hz: Reals, hop: float) -> tuple[Reals, int]:
    """The frequency with each jump of phase bridged, and how many there were."""
    usual = ndimage.median_filter(hz, min(round(6 / hop), len(hz) - 1) | 1, mode="mirror")
    away = np.abs(hz - usual)
    jumping = away > max(_JUMP_HZ, 8 * float(np.median(away)))
    jumping = ndimage.maximum_filter1d(jumping, round(2 / hop) | 1)
    if jumping.mean() > 0.5:
        return hz, 0
    return np.where(jumping, usual, hz), int(ndimage.label(jumping)[1])


def _strong_span(band: Baseband, present: Reals, snr: float) -> tuple[float, float]:
    """Leaves out a start or an end in which the hum is plainly much weaker than in the rest."""
    count = len(present)
    telling = min(math.ceil(50 * count / snr), count)  # columns enough to see the hum in
    usual = np.quantile(ndimage.uniform_filter1d(present, max(telling, count // 20)), 0.9)
    surplus = np.concatenate([[0], np.cumsum(present - usual / 3)])
    last = int((surplus - np.minimum.accumulate(surplus)).argmax())
    first = int(surplus[: last + 1].argmin())
    return (
        float(band.seconds[first]) if first >= telling else 0,
        float(band.seconds[last - 1]) if count - last >= telling else math.inf,
    )


def _usable(band: Baseband, still: Phasors, snr: Reals, *, settled: bool) -> NDArray[np.bool]:
    # A weaker harmonic may be noise, which pulls the fit and feigns precision: more so, the higher.
    usable: NDArray[np.bool] = snr > 3 + 2.5 * np.log(band.orders)
    if strong := np.flatnonzero(snr > STRONG_SNR * band.frames).tolist():
        # Higher orders wrap round sooner, so they join once the lowest strong one is locked.
        higher = slice(strong[0] + 1, None)
        usable[higher] &= settled and band.centred(still[higher])
    return usable


def _slipped(phase: Reals, frame_snr: float, frames: int) -> float:
    """How many cycles are likely to be miscounted, when a faint hum has to be followed."""
    bend = np.ptp(phase - np.linspace(phase[0], phase[-1], len(phase)))
    return math.sqrt(frames * math.exp(-frame_snr)) if frames > 1 and bend > np.pi else 0.0


def _first_guess(band: Baseband, track_hz: Reals) -> Reals:
    """A steady frequency if that explains nearly as much, since it cannot slip a cycle."""
    middles = (np.arange(band.frames) + 0.5) / band.frames * (band.seconds[0] + band.seconds[-1])
    offsets = np.interp(band.seconds, middles, track_hz - band.centre_hz)
    followed = np.cumsum(offsets) * 2 * np.pi * band.hop
    if band.frames == 1:
        return followed
    still = band.unwound(followed)
    noise = band.noise(still)
    framed = band.in_frames(still)
    frame_snr = (np.abs(framed.mean(axis=2)) ** 2).mean(axis=1) * framed.shape[2] / noise - 1
    heard = frame_snr >= min(4 / np.sqrt(band.frames), frame_snr.max())
    if strong := np.flatnonzero(frame_snr > STRONG_SNR).tolist():
        heard[strong[0] + 1 :] = False
    steady_hz, steady_snr = _steadiest(band, noise, heard)
    if steady_snr > band.frames * (0.8 * frame_snr[heard].sum() - 0.5):
        return 2 * np.pi * steady_hz * band.seconds
    return followed + _drift(band, still, heard * frame_snr / (1 + np.abs(frame_snr)) / noise)


def _steadiest(band: Baseband, noise: Reals, heard: NDArray[np.bool]) -> tuple[float, float]:
    """The offset of the one frequency that best explains the whole sound, and how well."""
    count = len(band.seconds)
    size = fft.next_fast_len(4 * count)
    hz = fft.fftshift(fft.fftfreq(size, band.hop))
    offsets = np.arange(-0.05, 0.05, (hz[1] - hz[0]) / band.orders[-1])
    snr = np.zeros(len(offsets))
    for index in np.flatnonzero(heard):
        power = np.abs(fft.fftshift(fft.fft(band.phasors[index], size))) ** 2
        snr += np.interp(offsets * band.orders[index], hz, power) / (count * noise[index])
    return float(offsets[snr.argmax()]), float(snr.max())


def _drift(band: Baseband, still: Phasors, weights: Reals) -> Reals:
    """The phase that is left in `still`, summed step by step so that it needs no unwrapping."""
    count = len(band.seconds)
    turned, power = np.zeros(count - 1), np.zeros(count - 1)
    for index in np.flatnonzero(weights):
        order = band.orders[index]
        slow = ndimage.gaussian_filter1d(still[index], count / band.frames / 4, truncate=3)
        step = slow[1:] * slow[:-1].conj() * weights[index]
        turned += order * step.imag
        power += order**2 * np.abs(step)
    return np.concatenate([[0], np.cumsum(turned / np.maximum(power, 1e-30))])


def _smoothed(measured: Reals, noise: float, hop: float) -> tuple[Reals, float, float]:
    """The likely true phase, its mean slope and that slope's variance.

    The phase is a line plus a sine series that vanishes at both ends, so the line's slope is the
    mean frequency. If the frequency walks at random, the series' terms are independent, and fall
    with the square of their number. How fast it walks is unknown: each rate is weighed by how
    well it explains the data. A steady tone so gets least squares, which meets the Cramér-Rao
    bound, and a wandering one gets the difference between its two ends.
    """
    count = len(measured)
    span = count * hop
    line = np.stack([np.ones(count), (np.arange(count) + 0.5) * hop])
    basis, terms = fft.dst(line, norm="ortho"), fft.dst(measured, norm="ortho")
    shape = 4 * count * span**3 / np.pi**2 / np.arange(1.0, count + 1) ** 4
    scores, fits, variances = [], [], []
    for wander in _WANDERS:
        spread = wander**2 * shape + noise
        precision = (basis / spread) @ basis.T
        covariance = np.linalg.inv(precision)
        fit = covariance @ (basis @ (terms / spread))
        misfit = ((terms - fit @ basis) ** 2 / spread).sum()
        scores.append(-(misfit + np.log(spread).sum() + np.linalg.slogdet(precision)[1]) / 2)
        fits.append(fit)
        variances.append(covariance[1, 1])
    belief = np.exp(np.array(scores) - max(scores))
    belief /= belief.sum()
    slopes = np.array(fits)[:, 1]
    slope = float(belief @ slopes)
    likely = sum(
        weight * (terms - (terms - fit @ basis) * noise / (wander**2 * shape + noise))
        for weight, fit, wander in zip(belief, fits, _WANDERS, strict=True)
    )
    variance = float(belief @ (np.array(variances) + (slopes - slope) ** 2))
    return fft.idst(likely, norm="ortho"), slope, variance
