"""Reads WAV files and `.cu8` captures a block at a time, and refuses damaged ones."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import BinaryIO

import numpy as np
import soundfile

from ajar.house.errors import AjarError
from ajar.senses.powerline.sound import Samples, Sound, decimated

SHORTEST_SECONDS = 0.4
LONGEST_HOURS = 6
RATES = range(200, 20_000_001)
MOST_CHANNELS = 16
_BLOCK = 2**19
# A program that writes a WAV to a pipe cannot know its length, and declares about 2 or 4 GiB.
_UNKNOWN_LENGTHS = (range(0x7FFF0000, 0x80000001), range(0xFFFF0000, 0x100000000))


def sounds(file: Path, capture_rate: float) -> Iterator[Sound]:
    """Each channel of a recording in turn. Mixing them could cancel the hum or bury it."""
    try:
        if file.exists() and not file.is_file():
            raise AjarError(f"{file.name} is not a file.")
        with file.open("rb") as stream:
            if file.suffix.lower() == ".cu8":
                yield envelope(file.name, stream, file.stat().st_size, capture_rate)
            else:
                yield from _channels(file)
    except OSError as error:
        raise AjarError(f"Cannot read {file.name}: {error.strerror}.") from None
    except soundfile.LibsndfileError as error:
        raise AjarError(
            f"{file.name} is not a whole WAV file, and is not named .cu8: {error.error_string}"
        ) from None


def envelope(name: str, stream: BinaryIO, size: int, rate: float) -> Sound:
    """I² + Q² of `size` bytes of unsigned 8-bit pairs: the radio noise that mains modulates."""
    if size % 2:
        raise AjarError(f"{name} is truncated: it ends in the middle of a sample.")
    _check_extent(name, size // 2, rate)

    def blocks() -> Iterator[Samples]:
        for start in range(0, size, 2 * _BLOCK):
            raw = np.frombuffer(stream.read(min(2 * _BLOCK, size - start)), np.uint8)
            squares = np.square(raw.astype(np.float32) - np.float32(127.5))
            yield squares[0::2] + squares[1::2]

    return decimated(blocks(), size // 2, rate)


def _channels(file: Path) -> Iterator[Sound]:
    with soundfile.SoundFile(file) as wav:
        _check_whole(file.name, wav.extra_info)
        _check_extent(file.name, wav.frames, wav.samplerate)
        if wav.channels > MOST_CHANNELS:
            raise AjarError(f"{file.name} has more than {MOST_CHANNELS} channels.")
        for channel in range(wav.channels):
            wav.seek(0)
            blocks = wav.blocks(_BLOCK // wav.channels, dtype="float32", always_2d=True)
            checked = map(partial(_column, file.name, channel), blocks)
            yield decimated(checked, wav.frames, wav.samplerate)


def _check_whole(name: str, log: str) -> None:
    """libsndfile reads what there is of a truncated file, and says so only in its log."""
    if short := re.search(r"^(?:data|  Riff size) : (\d+) \(should be (\d+)\)", log, re.M):
        declared, found = map(int, short.groups())
        if declared > found and not any(declared in span for span in _UNKNOWN_LENGTHS):
            raise AjarError(f"{name} is truncated: it holds {found:,} of {declared:,} bytes.")


def _column(name: str, channel: int, block: Samples) -> Samples:
    column = block[:, channel]
    if not np.abs(column).max() < 1e12:
        raise AjarError(f"{name} is damaged: some samples are infinite or not numbers.")
    return column


def _check_extent(name: str, length: int, rate: float) -> None:
    if not RATES[0] <= rate <= RATES[-1]:
        raise AjarError(
            f"{name} has {rate:g} samples a second; the radio takes {RATES[0]} to {RATES[-1]:,}."
        )
    if length / rate < SHORTEST_SECONDS:
        raise AjarError(
            f"{name} is too short: {length / rate:.2f} s, and a reading needs {SHORTEST_SECONDS} s."
        )
    if length / rate > LONGEST_HOURS * 3600:
        raise AjarError(f"{name} is longer than {LONGEST_HOURS} hours. Split it.")
