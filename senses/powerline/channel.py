"""`powerline`: the mains hum, from a radio or from a recording that is read when it changes."""

import asyncio
from functools import partial
from pathlib import Path

from pydantic import BaseModel, Field, field_validator

from ajar.house.apart import apart
from ajar.house.channel import Item, Ready
from ajar.house.clock import spoken
from ajar.house.errors import AjarError
from ajar.house.home import Home
from ajar.house.settings.section import Section
from ajar.senses.powerline import CAPTURE_RATE, RADIO
from ajar.senses.powerline.reading import Reading, changes, in_brief, in_full
from ajar.senses.sense import Period, Sense, Source

RADIO_SECONDS = 60.0
RECORDING_SECONDS = 600.0
KEPT = 12
_EARLIER = 5


class Taken(BaseModel):
    reading: Reading
    at: float
    """When the radio listened, or when the recording was last written."""
    recording_bytes: int | None = None


class Settings(Section):
    powerline: str | None = None
    """`rtlsdr`, or a WAV or `.cu8` file."""
    powerline_seconds: Period = 300
    """Between readings. A file is read again only when it changes."""
    powerline_rate: float = Field(CAPTURE_RATE, ge=200, le=20_000_000, strict=True)
    """Samples a second in a `.cu8` file."""
    radio_mhz: float = Field(30, ge=0.5, le=2200, strict=True)
    """Where the RTL-SDR listens."""
    radio_gain_db: float = Field(30, ge=0, le=50, strict=True)
    """Its fixed gain."""

    @field_validator("powerline")
    @classmethod
    def _names_a_source(cls, source: str | None) -> str | None:
        # In TOML's double quotes, the \t of "C:\tones.wav" is a tab.
        if source is not None and (not source.strip() or min(source) < " "):
            raise ValueError(f'must be "{RADIO}" or the path of a recording, written with /')
        return source


def sense(settings: Settings, home: Home, *_: object) -> Sense[Taken]:
    sources: list[Source[Taken]] = []
    if settings.powerline == RADIO:
        key = f"powerline {RADIO} {settings.radio_mhz} {settings.radio_gain_db}"
        sources.append(Source(key, "The radio", partial(_listen, settings)))
    elif settings.powerline:
        file, rate = home.resolve(settings.powerline), settings.powerline_rate
        key = f"powerline {settings.powerline} {rate}"
        sources.append(Source(key, "The recording", partial(_play, file, rate)))
    return Sense(
        name="powerline",
        about="the electric grid, its hum, frequency and harmonics",
        needs=f'Set powerline under [senses] to "{RADIO}" or to the path of a recording.',
        sources=sources,
        seconds=settings.powerline_seconds,
        reading=Taken,
        tell=tell,
        keep=KEPT,
    )


async def from_radio(settings: Settings, plot: Path | None = None) -> Reading:
    reading: Reading = await apart(
        "The radio",
        "ajar.senses.powerline.listening:to_radio",
        *(settings.radio_mhz, settings.radio_gain_db, plot),
        seconds=RADIO_SECONDS,
    )
    return reading


def tell(taken: list[Taken]) -> Ready:
    newest, *earlier = taken
    live = newest.recording_bytes is None
    how = "Heard at" if live else "From a recording saved at"
    said = {"now": f"{how} {spoken(newest.at)}. {in_full(newest.reading)}"}
    if earlier:
        news = " ".join(changes([t.reading for t in taken])) or "Nothing has changed."
        said["changes"] = f"Since the reading of {spoken(earlier[0].at)}: {news}"
        said["earlier"] = "Earlier readings:" + "".join(
            f"\n{spoken(t.at)}: {in_brief(t.reading)}" for t in earlier[:_EARLIER]
        )
    taste = in_brief(newest.reading) + ("" if live else " (a recording)")
    return Ready(taste, [Item(text, key=f"{key} {newest.at}") for key, text in said.items()])


async def _listen(settings: Settings, last: Taken | None, now: float) -> Taken:
    return Taken(reading=await from_radio(settings), at=now)


async def _play(file: Path, rate: float, last: Taken | None, now: float) -> Taken:
    try:
        stat = await asyncio.to_thread(file.stat)
    except OSError as error:
        raise AjarError(f"Cannot read {file.name}: {error.strerror}.") from None
    if last and (last.at, last.recording_bytes) == (stat.st_mtime, stat.st_size):
        return last
    reading = await apart(
        f"Reading {file.name}",
        "ajar.senses.powerline.listening:to_recording",
        *(file, rate),
        seconds=RECORDING_SECONDS,
    )
    return Taken(reading=reading, at=stat.st_mtime, recording_bytes=stat.st_size)
