"""Simulated mains, with its truth known. The benchmark uses it too."""

import io

import numpy as np
from scipy import signal

from ajar.senses.powerline.analysis import analyse
from ajar.senses.powerline.recording import envelope
from ajar.senses.powerline.sound import decimated

RATE = 240_000


def hum(rng, hz, levels, seconds, rate, wander=0.0):
    """Harmonics at `levels` (order: amplitude), and their mean frequency. `wander` is in Hz/√s."""
    times = np.arange(round(seconds * rate)) / rate
    knots = np.arange(0, seconds + 1, 0.5)
    # A grid's governors pull it back within a minute or two.
    walk = signal.lfilter([wander * 0.5**0.5], [1, -0.995], rng.standard_normal(len(knots)))
    frequency = hz + np.interp(times, knots, walk)
    phase = 2 * np.pi * np.cumsum(frequency) / rate
    wave = sum(a * np.cos(order * phase + rng.uniform(0, 7)) for order, a in levels.items())
    return wave, frequency.mean()


def capture(rng, hz, depths, seconds=10, rate=RATE):
    """The bytes of an RTL-SDR that hears noise whose power swells by `depths` (order: share)."""
    times = np.arange(round(seconds * rate)) / rate
    swell = np.ones(len(times), np.float32)
    for order, depth in depths.items():
        turns = order * hz * times + rng.uniform()
        swell += depth * np.cos(2 * np.pi * (turns - np.floor(turns)).astype(np.float32))
    pairs = rng.standard_normal((len(times), 2), np.float32) * (20 * np.sqrt(swell))[:, None]
    return np.clip(pairs + 128, 0, 255).astype(np.uint8).tobytes()


def capture_bound(depths, seconds=10, rate=RATE):
    """The Cramér-Rao bound, in Hz, for a shallow swell of exponentially distributed power."""
    steepness = sum((order * depth) ** 2 for order, depth in depths.items())
    return np.sqrt(24 / (steepness * rate * seconds**3)) / (2 * np.pi)


def coloured(rng, count, slope):
    """Noise of unit power that falls as 1/f to the power `slope`."""
    spectrum = np.fft.rfft(rng.standard_normal(count))
    noise = np.fft.irfft(spectrum / np.arange(1, len(spectrum) + 1) ** (slope / 2), count)
    return noise / noise.std()


def voice(rng, seconds, rate):
    """Syllables of unit power, whose pitch glides through the mains' own harmonics."""
    count, pieces = round(seconds * rate), []
    usual = rng.choice([100, 120, 150, 200])
    while sum(map(len, pieces)) < count:
        length = round(rng.uniform(0.1, 0.4) * rate)
        pitch = np.linspace(*usual * rng.uniform(0.85, 1.15, 2), length)
        phase = 2 * np.pi * np.cumsum(pitch) / rate
        orders = range(1, min(10, int(rate / 2 / pitch.max())) + 1)
        vowel = sum(rng.uniform(0.3, 1) / order * np.sin(order * phase) for order in orders)
        pieces += [vowel * np.hanning(length), np.zeros(round(rng.exponential(0.12) * rate))]
    speech = np.concatenate(pieces)[:count]
    return speech / speech.std()


def heard_in(samples, rate):
    return analyse([decimated([samples.astype(np.float32)], len(samples), rate)]).reading.hum


def heard_in_capture(raw, rate=RATE):
    return analyse([envelope("capture", io.BytesIO(raw), len(raw), rate)]).reading.hum
