"""Draws a reading: the spectrum, and the mains frequency over time."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy import fft

from ajar.house.errors import AjarError
from ajar.house.text import one_line
from ajar.senses.powerline.analysis import Analysis
from ajar.senses.powerline.reading import in_brief
from ajar.senses.powerline.sound import Reals, Sound

_HIGHEST_HZ = 930
_SEGMENT_SECONDS = 2
_HUM = "#c2410c"
_INK = "#1e3a5f"


def draw(analysis: Analysis, title: str, file: Path) -> None:
    figure = Figure(figsize=(9, 6.5), layout="constrained")
    figure.suptitle(f"{one_line(title, 50)}: {in_brief(analysis.reading)}", parse_math=False)
    spectrum, track = figure.subplots(2)
    _draw_spectrum(spectrum, analysis)
    _draw_track(track, analysis)
    for axes in (spectrum, track):
        axes.grid(alpha=0.25)
        axes.spines[["top", "right"]].set_visible(False)
    try:
        figure.savefig(file, format="png", dpi=120)
    except OSError as error:
        raise AjarError(f"Cannot write {file}: {error.strerror}.") from None


def _draw_spectrum(axes: Axes, analysis: Analysis) -> None:
    hz, power = _mean_spectrum(analysis.sound)
    decibels = 10 * np.log10(power / power.max())
    axes.plot(hz, decibels, color=_INK, linewidth=0.8)
    axes.set(xlabel="Frequency (Hz)", ylabel="Level (dB below the highest)", xlim=(0, hz[-1]))
    axes.set_ylim(max(np.percentile(decibels, 2) - 8, -140), 12)
    if hum := analysis.reading.hum:
        for harmonic in hum.harmonics:
            at = harmonic.order * hum.frequency_hz
            top = (at, float(decibels[np.abs(hz - at) < 1].max()))
            axes.plot(*top, "o", color=_HUM, markersize=4)
            label = f"×{harmonic.order}"
            axes.annotate(label, top, (0, 5), textcoords="offset points", ha="center", color=_HUM)


def _draw_track(axes: Axes, analysis: Analysis) -> None:
    axes.set(xlabel="Time (s)", ylabel="Mains frequency (Hz)", xlim=(0, analysis.reading.seconds))
    hum = analysis.reading.hum
    if hum is None or analysis.track is None:
        axes.set_yticks([])
        axes.text(0.5, 0.5, "No hum to follow", ha="center", transform=axes.transAxes)
        return
    mean, doubt = hum.frequency_hz, hum.uncertainty_hz
    axes.plot(*analysis.track, color=_INK, linewidth=1, label="Followed")
    label = f"Mean, {mean:.4f} Hz ± {1000 * doubt:.2g} mHz"
    axes.axhline(mean, color=_HUM, linestyle="--", linewidth=1, label=label)
    axes.axhspan(mean - doubt, mean + doubt, color=_HUM, alpha=0.15, linewidth=0)
    low, high = axes.get_ylim()
    axes.set_ylim(min(low, mean - 0.005), max(high, mean + 0.005))
    axes.ticklabel_format(useOffset=False)
    axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2, frameon=False)


def _mean_spectrum(sound: Sound) -> tuple[Reals, Reals]:
    """Welch's method, a segment at a time: scipy's holds all of an hour's segments at once."""
    size = min(round(_SEGMENT_SECONDS * sound.rate), len(sound.samples))
    window, hz = np.blackman(size), fft.rfftfreq(size, 1 / sound.rate)
    power = np.full(len(hz), 1e-30)
    for start in range(0, len(sound.samples) - size + 1, size // 2):
        segment = sound.samples[start : start + size]
        power += np.abs(fft.rfft((segment - segment.mean()) * window)) ** 2
    return hz[hz <= _HIGHEST_HZ], power[hz <= _HIGHEST_HZ]
