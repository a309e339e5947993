"""Measures the power-line radio on simulated mains, whose truth is known.

python -m benchmarks.powerline accuracy|wander|false-hum|speed|memory [--trials N]
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import soundfile

from ajar.senses.powerline.listening import to_recording
from simulation import mains

RATE = 2400


def accuracy(trials: int) -> None:
    """10 s captures at 240 kS/s of noise that swells at twice the mains frequency."""
    for depth in (0.5, 0.1, 0.03, 0.015, 0.01):
        rng, results = np.random.default_rng(0), []
        for trial in range(trials or 200):
            hz = (50, 60)[trial % 2] + rng.uniform(-0.1, 0.1)
            results.append((mains.heard_in_capture(mains.capture(rng, hz, {2: depth})), hz))
        print(f"swell {depth:.1%}, bound {1000 * mains.capture_bound({2: depth}):.3f} mHz", end="")
        _report(results)


def wander(trials: int) -> None:
    """Audio in which the frequency walks at 2 mHz/√s, as a real grid's does."""
    cases = {
        "clean, 400 S/s, 120 s": ({1: 1, 3: 0.03}, 120, 400, 0.001, 0),
        "clean, 400 S/s, 10 s": ({1: 1, 3: 0.03}, 10, 400, 0.001, 0),
        "no fundamental, noise as strong, 60 s": ({2: 1, 4: 0.3, 6: 0.2}, 60, RATE, 0.75, 0),
        "22 dB under noise, 120 s": ({2: 0.1, 4: 0.05}, 120, 1000, 1, 0),
        "20 dB under a voice, 30 s": ({1: 0.1, 2: 0.1, 3: 0.05}, 30, RATE, 0.01, 1),
        "32 dB under a voice, 30 s": ({2: 0.03, 4: 0.02, 6: 0.01}, 30, RATE, 0.01, 1),
    }
    for name, (levels, seconds, rate, noise, voice) in cases.items():
        rng, results = np.random.default_rng(0), []
        for trial in range(trials or 100):
            hz = (50, 60)[trial % 2] + rng.uniform(-0.05, 0.05)
            wave, truth = mains.hum(rng, hz, levels, seconds, rate, wander=0.002)
            wave += noise * rng.standard_normal(len(wave))
            wave += voice and mains.voice(rng, seconds, rate)
            results.append((mains.heard_in(wave, rate), truth))
        print(name, end="")
        _report(results)


def false_hum(trials: int) -> None:
    rng, count = np.random.default_rng(0), 10 * RATE
    noises = {
        # The mean of 100 samples of I² + Q², which is what a capture is brought down to.
        "radio noise, 10 s": (lambda: rng.gamma(100, size=count), 1),
        "white, 1 s": (lambda: rng.standard_normal(RATE), 1),
        "white, 60 s": (lambda: rng.standard_normal(6 * count), 0.1),
        "pink, 10 s": (lambda: mains.coloured(rng, count, 1), 0.2),
        "brown, 10 s": (lambda: mains.coloured(rng, count, 2), 0.2),
        "a voice, 10 s": (lambda: mains.voice(rng, 10, RATE) + rng.normal(0, 0.01, count), 0.2),
    }
    for name, (noise, share) in noises.items():
        runs = round(share * (trials or 10_000))
        false = sum(mains.heard_in(noise(), RATE) is not None for _ in range(runs))
        print(f"{name}: {false} false in {runs:,}", flush=True)


def speed(trials: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "capture.cu8")
        file.write_bytes(mains.capture(np.random.default_rng(0), 50.02, {2: 0.1, 4: 0.03}))
        analysis, command = [], []
        for _ in range(trials or 9):
            start = time.perf_counter()
            assert to_recording(file, mains.RATE).hum
            analysis.append(time.perf_counter() - start)
            command.append(_command(file)[0])
    print(f"10 s at 240 kS/s, median: analysis {statistics.median(analysis):.3f} s, ", end="")
    print(f"the whole command {statistics.median(command):.2f} s")


def memory(trials: int) -> None:
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "hour.wav")
        # The tones repeat each second, so an hour can be written without being held.
        second, _ = mains.hum(rng, 50, {1: 0.3, 3: 0.05, 5: 0.02}, 1, 44_100)
        with soundfile.SoundFile(file, "w", 44_100, 2) as wav:
            for _ in range(3600):
                wav.write(second[:, None] + rng.uniform(-0.05, 0.05, (len(second), 2)))
        for options in ((), ("--plot", f"{folder}/hour.png")):
            seconds, megabytes = _command(file, *options)
            print(f"an hour, 44.1 kHz stereo {options[:1]}: {seconds:.1f} s, {megabytes:.0f} MB")


def _command(file: Path, *options: str) -> tuple[float, float]:
    """Its seconds, and its peak resident megabytes."""
    start = time.perf_counter()
    command = [sys.executable, "-m", "ajar", "sense", "powerline", str(file), *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        _, status, usage = os.wait4(process.pid, 0)
        assert status == 0 and b"The grid ran" in process.stdout.read()
    unit = 1 if sys.platform == "darwin" else 1024
    return time.perf_counter() - start, usage.ru_maxrss * unit / 1e6


def _report(results: list) -> None:
    found = [(hum.frequency_hz - truth, hum.uncertainty_hz) for hum, truth in results if hum]
    errors, stated = np.abs(found).T
    print(
        f": found {len(found)} of {len(results)}, RMS error "
        f"{1000 * np.sqrt(np.mean(errors**2)):.3f} mHz, worst {1000 * errors.max():.3f}, "
        f"within 1σ {np.mean(errors < stated):.0%}, 2σ {np.mean(errors < 2 * stated):.0%}",
        flush=True,
    )


if __name__ == "__main__":
    parts = {f.__name__.replace("_", "-"): f for f in (accuracy, wander, false_hum, speed, memory)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--trials", type=int, default=0)
    arguments = parser.parse_args()
    parts[arguments.part](arguments.trials)
