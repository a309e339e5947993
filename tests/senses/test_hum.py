"""The radio's measurements, against mains whose truth is known."""

import json

import numpy as np
import pytest
import soundfile

from ajar.senses.powerline.listening import to_recording
from simulation import mains

RATE = 2400


@pytest.fixture
def rng():
    return np.random.default_rng(7)


def levels_of(hum):
    return {harmonic.order: harmonic.level_db for harmonic in hum.harmonics}


def test_the_real_recording_gives_its_mean_frequency_and_third_harmonic(samples):
    expected = json.loads((samples / "powerline/expected.json").read_text())["whu_50hz_mains.wav"]
    hum = to_recording(samples / "powerline/whu_50hz_mains.wav", mains.RATE).hum
    assert hum.frequency_hz == pytest.approx(expected["mean_frequency_hz"], abs=0.0001)
    assert levels_of(hum)[3] == pytest.approx(expected["third_harmonic_db"], abs=0.1)


def test_each_part_of_the_real_recording_agrees_with_its_counted_cycles(samples):
    wave, rate = soundfile.read(samples / "powerline/whu_50hz_mains.wav")
    for part in np.split(wave - wave.mean(), 12):
        (ups,) = np.nonzero((part[:-1] < 0) & (part[1:] >= 0))
        crossings = (ups + part[ups] / (part[ups] - part[ups + 1])) / rate
        counted = (len(crossings) - 1) / (crossings[-1] - crossings[0])
        assert mains.heard_in(part, rate).frequency_hz == pytest.approx(counted, abs=0.001)


def test_the_real_capture_with_a_near_miss_ripple_has_no_hum(samples):
    assert to_recording(samples / "powerline/wmbus_868.95M_1600k.cu8", 1_600_000).hum is None


@pytest.mark.parametrize("grid", [50, 60])
@pytest.mark.parametrize(
    ("levels", "rate"),
    [
        ({1: 1, 2: 0.01, 3: 0.1}, 400),
        ({2: 1}, 400),
        ({2: 1, 4: 0.3, 6: 0.2}, RATE),
        ({3: 1, 5: 0.5}, RATE),
        ({1: 0.05, 2: 1, 13: 0.1}, 8000),
    ],
)
def test_it_finds_the_grid_and_the_levels_with_or_without_a_fundamental(rng, grid, levels, rate):
    wave, truth = mains.hum(rng, grid - 0.03, levels, 30, rate, wander=0.003)
    hum = mains.heard_in(wave + rng.normal(0, 0.02, len(wave)), rate)
    assert hum.nominal_hz == grid
    assert hum.frequency_hz == pytest.approx(truth, abs=0.0005)
    reference = levels[hum.reference_order]
    expected = {order: 20 * np.log10(level / reference) for order, level in levels.items()}
    assert levels_of(hum) == pytest.approx(expected, abs=0.7)


@pytest.mark.parametrize("depth", [0.5, 0.1])
def test_captures_meet_the_bound_and_their_uncertainty_is_honest(rng, depth):
    rate, seconds, errors, stated = 9600, 4, [], []
    for hz in rng.choice([50, 60], 60) + rng.uniform(-0.1, 0.1, 60):
        hum = mains.heard_in_capture(mains.capture(rng, hz, {2: depth}, seconds, rate), rate)
        errors.append(hum.frequency_hz - hz)
        stated.append(hum.uncertainty_hz)
    bound = mains.capture_bound({2: depth}, seconds, rate)
    assert np.sqrt(np.mean(np.square(errors))) < 1.5 * bound
    assert 0.55 < np.mean(np.abs(errors) < stated) < 0.85
    assert np.mean(np.abs(errors) < 2 * np.array(stated)) > 0.88


def test_hum_is_measured_under_a_voice(rng):
    wave, truth = mains.hum(rng, 59.98, {1: 0.1, 2: 0.1}, 30, RATE, wander=0.002)
    hum = mains.heard_in(wave + mains.voice(rng, 30, RATE) + rng.normal(0, 0.01, len(wave)), RATE)
    assert hum.frequency_hz == pytest.approx(truth, abs=0.001)


@pytest.mark.parametrize(
    "silent", [slice(0, 3 * RATE), slice(0, 24 * RATE), slice(-9 * RATE, None)]
)
def test_a_silent_start_or_end_does_not_move_the_frequency(rng, silent):
    wave, truth = mains.hum(rng, 50.02, {1: 1, 3: 0.1}, 40, RATE)
    wave[silent] = 0
    hum = mains.heard_in(wave + rng.normal(0, 0.03, len(wave)), RATE)
    assert hum.frequency_hz == pytest.approx(truth, abs=0.0005)


def test_lost_samples_do_not_move_the_frequency(rng):
    wave, truth = mains.hum(rng, 50.02, {1: 1, 3: 0.1}, 30, RATE, wander=0.002)
    spliced = np.delete(wave + rng.normal(0, 0.01, len(wave)), slice(12 * RATE, 12 * RATE + 17))
    assert mains.heard_in(spliced, RATE).frequency_hz == pytest.approx(truth, abs=0.001)


@pytest.mark.parametrize("slope", [0, 1, 2])
def test_noise_of_any_colour_has_no_hum(rng, slope):
    assert not any(mains.heard_in(mains.coloured(rng, 4 * RATE, slope), RATE) for _ in range(60))


def test_silence_and_a_voice_have_no_hum(rng):
    assert mains.heard_in(np.zeros(5 * RATE), RATE) is None
    assert mains.heard_in(np.full(5 * RATE, 0.5), RATE) is None
    assert mains.heard_in(mains.voice(rng, 20, RATE), RATE) is None


@pytest.mark.parametrize("hz", [45, 48.9, 55, 97.8, 400, 440])
def test_a_series_on_another_frequency_is_no_hum(rng, hz):
    wave, _ = mains.hum(rng, hz, {1: 1, 2: 0.5, 3: 0.3, 4: 0.2, 5: 0.2}, 10, 8000)
    assert mains.heard_in(wave + rng.normal(0, 0.05, len(wave)), 8000) is None
