"""Transcribes a recording with Whisper, in numpy, in whichever language is spoken."""

import io
import json
import re
from collections.abc import Iterator
from typing import Any

import av
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ajar.engines.fetching import fetch_files
from ajar.engines.network import Network, Vectors, gelu
from ajar.engines.perception import TRANSCRIBER

RATE, FRAME, HOP = 16_000, 400, 160
WINDOW = 30 * RATE
"""It hears this much at a time."""
HEADS, LAYERS = 8, 6
END, START, TRANSCRIBE, NO_SPEECH, NO_TIMES = 50257, 50258, 50359, 50362, 50363
MOST_TOKENS = 440
SILENT = 0.6
"""Past this probability of no speech, what it writes is made up: "Thanks for watching"."""
_LOOP = re.compile(r"(.{1,100}?)\1{7,}", re.DOTALL)
"""On music or noise it may repeat itself until it is stopped."""

# The vocabulary spells each byte as a printable character.
_PLAIN = [*range(33, 127), *range(161, 173), *range(174, 256)]
_BYTES = dict(enumerate((byte for byte in range(256) if byte not in _PLAIN), 256))


def fetch() -> None:
    names = ["vocab.json", "generation_config.json", "preprocessor_config.json"]
    fetch_files(TRANSCRIBER.repo, [*names, TRANSCRIBER.last_file])


def read(data: bytes) -> str:
    pieces = {token: piece for piece, token in _json("vocab").items()}
    said = []
    for sound in _windows(_samples(data)):
        spelt = "".join(pieces[token] for token in _write(_network(), _hear(_network(), sound)))
        text = spelt.translate(_BYTES).encode("latin-1").decode(errors="replace")
        said.append(_LOOP.sub(lambda loop: f"{loop[1]} […]" if loop[0][80:] else loop[0], text))
    return " ".join(" ".join(said).split())


def _samples(data: bytes) -> Vectors:
    resampler = av.AudioResampler("flt", "mono", RATE)
    with av.open(io.BytesIO(data), "r", "ogg") as file:
        frames = [out for frame in file.decode(audio=0) for out in resampler.resample(frame)]
    return np.concatenate([frame.to_ndarray()[0] for frame in frames], dtype=np.float32)


def _windows(sound: Vectors) -> Iterator[Vectors]:
    """Each ends in the quietest fifth of a second of its last ten, so that no word is cut."""
    while len(sound) > WINDOW:
        start, step = WINDOW - 10 * RATE, RATE // 5
        quietest = int(np.square(sound[start:WINDOW]).reshape(-1, step).sum(axis=1).argmin())
        first, sound = np.split(sound, [start + quietest * step + step // 2])
        yield first
    yield sound


def _hear(net: Network, sound: Vectors) -> Vectors:
    padded = np.pad(np.pad(sound, (0, WINDOW - len(sound))), FRAME // 2, "reflect")
    frames = sliding_window_view(padded, FRAME)[:-1:HOP] * np.hanning(FRAME + 1)[:-1]
    filters = np.array(_json("preprocessor_config")["mel_filters"])
    levels = np.log10(np.maximum(np.abs(np.fft.rfft(frames)) ** 2 @ filters.T, 1e-10))
    x: Vectors = (np.maximum(levels, levels.max() - 8) / 4 + 1).astype(np.float32)
    for stride in (1, 2):
        threes = sliding_window_view(np.pad(x, ((1, 1), (0, 0))), 3, axis=0)[::stride]
        x = gelu(net.dense(f"model.encoder.conv{stride}", threes.reshape(len(threes), -1)))
    x += net["model.encoder.embed_positions.weight"]
    for layer in _layers("encoder"):
        x += net.attention(
            f"{layer}.self_attn", HEADS, net.norm(f"{layer}.self_attn_layer_norm", x)
        )
        x += net.feed_forward(layer, net.norm(f"{layer}.final_layer_norm", x))
    return net.norm("model.encoder.layer_norm", x)


def _write(net: Network, heard: Vectors) -> list[int]:
    sound = {
        name: net.keys_and_values(f"{name}.encoder_attn", heard) for name in _layers("decoder")
    }
    past = {name: both[:, :0] for name, both in sound.items()}

    def scores_after(token: int, position: int) -> Vectors:
        table = net["model.decoder.embed_tokens.weight"]
        x = table[[token]] + net["model.decoder.embed_positions.weight"][position]
        for layer in sound:
            own = net.norm(f"{layer}.self_attn_layer_norm", x)
            past[layer] = np.hstack([past[layer], net.keys_and_values(f"{layer}.self_attn", own)])
            x += net.attention(f"{layer}.self_attn", HEADS, own, past[layer])
            asking = net.norm(f"{layer}.encoder_attn_layer_norm", x)
            x += net.attention(f"{layer}.encoder_attn", HEADS, asking, sound[layer])
            x += net.feed_forward(layer, net.norm(f"{layer}.final_layer_norm", x))
        scores: Vectors = table @ net.norm("model.decoder.layer_norm", x)[0]
        return scores

    config, first = _json("generation_config"), scores_after(START, 0)
    if first[NO_SPEECH] - np.logaddexp.reduce(first) > np.log(SILENT):
        return []
    language = max(config["lang_to_id"].values(), key=first.__getitem__)
    scores_after(language, 1)
    scores_after(TRANSCRIBE, 2)
    said = [NO_TIMES]
    while said[-1] != END and len(said) < MOST_TOKENS:
        scores = scores_after(said[-1], 2 + len(said))
        scores[config["suppress_tokens"] + ([] if said[1:] else [END])] = -np.inf
        said.append(int(scores[: END + 1].argmax()))
    return [token for token in said if token < END]


def _network() -> Network:
    """Mapped anew for each half, so that the two are never in memory together."""
    return Network(TRANSCRIBER.folder / TRANSCRIBER.last_file, epsilon=1e-5)


def _layers(half: str) -> list[str]:
    return [f"model.{half}.layers.{n}" for n in range(LAYERS)]


def _json(name: str) -> Any:
    return json.loads((TRANSCRIBER.folder / f"{name}.json").read_text("utf-8"))
