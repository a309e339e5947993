"""One reading from a source, and its plot if that is wanted."""

import io
from pathlib import Path

from ajar.senses.powerline import CAPTURE_RATE, radio, recording
from ajar.senses.powerline.analysis import Analysis, analyse
from ajar.senses.powerline.reading import Reading


def to_recording(file: Path, capture_rate: float, plot: Path | None = None) -> Reading:
    return _plotted(analyse(recording.sounds(file, capture_rate)), file.name, plot)


def to_radio(mhz: float, gain_db: float, plot: Path | None) -> Reading:
    raw = radio.capture(mhz, gain_db)
    sound = recording.envelope("The capture", io.BytesIO(raw), len(raw), CAPTURE_RATE)
    return _plotted(analyse([sound]), f"RTL-SDR at {mhz:g} MHz", plot)


def _plotted(analysis: Analysis, title: str, plot: Path | None) -> Reading:
    if plot:
        from ajar.senses.powerline.plot import draw

        draw(analysis, title, plot)
    return analysis.reading
