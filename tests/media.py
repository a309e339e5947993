"""Pictures and recordings for tests."""

import io
from pathlib import Path

import av
import numpy as np
from PIL import Image, ImageDraw

SPOKEN = (Path(__file__).parent / "fixtures" / "apple_tree.ogg").read_bytes()
"""A synthetic voice: "Good morning. Should I cut my apple tree in the winter?" """


def saved(image, kind="PNG", **options):
    image.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def red_circle(size=(320, 240)):
    image = Image.new("RGB", size, "white")
    ImageDraw.Draw(image).circle((size[0] / 2, size[1] / 2), size[1] / 3, "red")
    return image


def noise(seconds, kind="wav", codec="pcm_s16le", rate=8000, loudness=3000):
    samples = np.random.default_rng(0).normal(0, loudness, (1, int(seconds * rate)))
    return recorded(samples, kind, codec, rate)


def recorded(samples, kind="wav", codec="pcm_s16le", rate=16_000):
    frame = av.AudioFrame.from_ndarray(samples.astype(np.int16), "s16", "mono")
    frame.sample_rate = rate
    with av.open(file := io.BytesIO(), "w", kind) as target:
        target.metadata["title"] = "At Ada's house"
        stream = target.add_stream(codec, rate, layout="mono")
        target.mux([*stream.encode(frame), *stream.encode(None)])
    return file.getvalue()
