"""Recordings, the radio, and what she is told of them."""

import json
import os
from pathlib import Path

import numpy as np
import pytest
import soundfile

from ajar.house.channel import Broken
from ajar.house.errors import AjarError
from ajar.senses.catalog import SensesSettings
from ajar.senses.powerline import channel
from ajar.senses.powerline.listening import to_recording
from ajar.senses.powerline.reading import Harmonic, Hum, Reading, changes
from simulation import mains
from simulation.clock import NOON
from tests.senses.world import ajar, polled, whole


def record(file, rate=8000, subtype="PCM_16", channels=1, seconds=3, hz=59.97, **more):
    rng = np.random.default_rng(1)
    wave, _ = mains.hum(rng, hz, {1: 0.4, 3: 0.1}, seconds, rate)
    frames = rng.normal(0, 0.01, (len(wave), channels))
    frames[:, -1] += wave
    soundfile.write(file, frames, rate, subtype, **more)
    return file


@pytest.mark.parametrize(
    ("rate", "subtype", "channels", "format_"),
    [
        (400, "PCM_16", 1, "WAV"),
        (8000, "PCM_U8", 1, "WAV"),
        (8000, "ULAW", 1, "WAV"),
        (11_025, "PCM_16", 2, "WAV"),
        (22_050, "DOUBLE", 1, "WAV"),
        (44_100, "PCM_24", 2, "WAVEX"),
        (48_000, "FLOAT", 6, "WAVEX"),
        (192_000, "PCM_32", 1, "RF64"),
    ],
)
def test_wav_files_of_any_rate_depth_and_channel_count_agree(
    tmp_path, rate, subtype, channels, format_
):
    hum = to_recording(record(tmp_path / "a.wav", rate, subtype, channels, format=format_), 1).hum
    assert hum.frequency_hz == pytest.approx(59.97, abs=0.001)
    assert {h.order: h.level_db for h in hum.harmonics}[3] == pytest.approx(-12.04, abs=0.2)


def test_channels_of_opposite_sign_do_not_cancel(tmp_path):
    wave, _ = mains.hum(np.random.default_rng(1), 50.01, {1: 0.5}, 3, 8000)
    soundfile.write(tmp_path / "a.wav", np.column_stack([wave, -wave]), 8000)
    assert to_recording(tmp_path / "a.wav", 1).hum.frequency_hz == pytest.approx(50.01, abs=0.001)


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("a.wav", lambda f: None, "No such file"),
        ("a.wav", lambda f: f.mkdir(), "not a file"),
        ("a.wav", lambda f: f.write_bytes(b""), "not a whole WAV"),
        ("a.wav", lambda f: f.write_text("<html>Not found</html>"), "not a whole WAV"),
        ("a.wav", lambda f: os.truncate(record(f), 30_000), "truncated"),
        ("a.wav", lambda f: os.truncate(record(f, format="RF64"), 30_000), "truncated"),
        ("a.wav", lambda f: record(f, seconds=0.1), "too short"),
        ("a.wav", lambda f: record(f, rate=100), "100 samples a second"),
        ("a.wav", lambda f: soundfile.write(f, [np.nan] * 8000, 8000, "FLOAT"), "damaged"),
        ("a.cu8", lambda f: f.write_bytes(bytes(480_001)), "truncated"),
        ("a.cu8", lambda f: f.write_bytes(bytes(1000)), "too short"),
    ],
)
def test_a_bad_recording_is_refused_with_its_cause(tmp_path, name, make, cause):
    make(tmp_path / name)
    with pytest.raises(AjarError, match=cause):
        to_recording(tmp_path / name, mains.RATE)


def test_the_command_reads_a_capture_at_its_rate_and_plots_it(tmp_path):
    file, plot = tmp_path / "a.cu8", tmp_path / "a.png"
    file.write_bytes(mains.capture(np.random.default_rng(1), 50.02, {2: 0.4, 4: 0.2}, 4, 48_000))
    said = json.loads(
        ajar("sense", "powerline", file, "--rate", 48_000, "--plot", plot, "--json").stdout
    )
    assert said["hum"] is True
    assert abs(said["frequency_hz"] - 50.02) < 4 * said["uncertainty_hz"] < 0.005
    levels = {h["order"]: h["level_db"] for h in said["harmonics"]}
    assert levels == pytest.approx({2: 0, 4: -6}, abs=0.5)
    assert plot.read_bytes().startswith(b"\x89PNG")


def test_no_hum_is_a_reading_and_no_error(tmp_path):
    soundfile.write(tmp_path / "a.wav", np.zeros(8000), 8000)
    done = ajar("sense", "powerline", tmp_path / "a.wav", "--json")
    said = json.loads(done.stdout)
    assert (done.returncode, said["hum"], said["frequency_hz"]) == (0, False, None)
    assert said["harmonics"] == []


async def test_a_recording_is_read_when_it_changes_and_keeps_its_own_time(home, db, clock):
    file = record(home.folder / "hum.wav")
    os.utime(file, (NOON - 7200,) * 2)
    sense = channel.sense(SensesSettings(powerline="hum.wav"), home)
    first = await polled(sense, db)
    assert first.taste == "Strong mains hum at 59.97 Hz. (a recording)"
    assert "saved at 2026-01-01 10:00 UTC" in whole(first)
    clock.advance(3600)
    assert await polled(sense, db) == first
    record(file, hz=60.01)
    assert "The grid sped up by 0.040 Hz." in whole(await polled(sense, db))


@pytest.fixture
def stick(monkeypatch, tmp_path):
    """The real pyrtlsdr, over a librtlsdr that acts as the files in this folder say."""
    pytest.importorskip("pyrtlsdrlib")
    monkeypatch.syspath_prepend(Path(__file__).with_name("stick"))
    monkeypatch.setenv("STICK", str(tmp_path))
    return tmp_path


async def test_the_radio_says_why_it_is_broken_and_recovers_when_plugged_in(home, db, clock, stick):
    sense = channel.sense(SensesSettings(powerline="rtlsdr", radio_mhz=27, radio_gain_db=21), home)
    assert await polled(sense, db) == Broken(
        "The radio: No RTL-SDR was found. Check that it is plugged in."
    )
    (stick / "air").write_bytes(mains.capture(np.random.default_rng(1), 60.02, {2: 0.1}, 11))
    assert (await polled(sense, db)).taste == "Clear mains hum at 60.02 Hz."
    assert json.loads((stick / "set").read_text()) == {
        "sample_rate": 240_000,
        "center_freq": 27_000_000,
        "tuner_gain_mode": 1,
        "tuner_gain": 207,
    }
    (stick / "air").write_bytes(bytes(1000))  # pulled out in the middle of a read
    clock.advance(300)
    stale = await polled(sense, db)
    assert stale.taste.startswith("Stale since 2026-01-01 12:00 UTC. The RTL-SDR failed: Short")
    assert "Heard at 2026-01-01 12:00 UTC. The grid ran at 60.0" in whole(stale)


async def test_below_the_tuners_range_the_radio_samples_directly(home, db, stick):
    (stick / "air").write_bytes(mains.capture(np.random.default_rng(1), 60.02, {2: 0.1}, 11))
    await polled(channel.sense(SensesSettings(powerline="rtlsdr", radio_mhz=7), home), db)
    assert json.loads((stick / "set").read_text())["direct_sampling"] == 2


def reading(hz, snr_db=40, **levels):
    harmonics = [Harmonic(order=1, level_db=0, snr_db=snr_db)] + [
        Harmonic(order=int(name[1:]), level_db=db, snr_db=snr_db + db)
        for name, db in levels.items()
    ]
    hum = Hum(
        nominal_hz=50,
        frequency_hz=hz,
        uncertainty_hz=0.1 / snr_db**1.5,
        snr_db=snr_db,
        reference_order=1,
        harmonics=harmonics,
    )
    return Reading(seconds=10, hum=hum)


NO_HUM = Reading(seconds=10, hum=None)


@pytest.mark.parametrize(
    ("readings", "said"),
    [
        ([reading(50.001), reading(50)], []),
        ([reading(50.02, 4), reading(50, 4)], []),
        ([reading(49.98), reading(50)], ["The grid slowed down by 0.020 Hz."]),
        ([NO_HUM, reading(50)], ["The hum has gone."]),
        ([reading(50), NO_HUM], ["The hum has appeared."]),
        ([reading(50, 30), reading(50, 40)], ["The hum is 10 dB fainter."]),
        ([reading(50, h3=-10), reading(50)], ["The 150 Hz tone is new."]),
        ([reading(50, h3=-10), reading(50, h3=-15)], ["The 150 Hz tone is 5 dB louder."]),
        (
            [reading(50.03), reading(50), reading(50.01), reading(49.99)],
            ["The grid sped up by 0.030 Hz.", "It is the fastest of the last 4 readings."],
        ),
    ],
)
def test_a_change_is_told_only_when_it_is_past_doubt(readings, said):
    assert changes(readings) == said
