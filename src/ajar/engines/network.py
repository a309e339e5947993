"""A small transformer's weights and layers in numpy, for models that llama.cpp does not run."""

import json
import mmap
from pathlib import Path

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]

_TYPES = {"F32": np.dtype(np.float32), "BF16": np.dtype(ml_dtypes.bfloat16)}


class Network:
    """The safetensors file is mapped, so only the rows that are used come into memory."""

    def __init__(self, file: Path, epsilon: float) -> None:
        with file.open("rb") as stream:
            data = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)
        start = 8 + int.from_bytes(data[:8], "little")
        self._epsilon = epsilon
        self._tensors = {
            name: np.ndarray(about["shape"], kind, data, start + about["data_offsets"][0])
            for name, about in json.loads(data[8:start]).items()
            if (kind := _TYPES.get(about.get("dtype"))) is not None
        }

    def __getitem__(self, name: str) -> Vectors:
        return np.asarray(self._tensors[name], np.float32)

    def dense(self, name: str, x: Vectors) -> Vectors:
        """A convolution too, given a row for each window."""
        weight = self[f"{name}.weight"]
        y = x @ weight.reshape(len(weight), -1).T
        return y + self[f"{name}.bias"] if f"{name}.bias" in self._tensors else y

    def norm(self, name: str, x: Vectors) -> Vectors:
        centred = x - x.mean(axis=1, keepdims=True)
        centred /= np.sqrt((centred * centred).mean(axis=1, keepdims=True) + self._epsilon)
        y: Vectors = centred * self[f"{name}.weight"] + self[f"{name}.bias"]
        return y

    def keys_and_values(self, name: str, x: Vectors) -> Vectors:
        return np.stack([self.dense(f"{name}.{part}_proj", x) for part in "kv"])

    def attention(self, name: str, heads: int, x: Vectors, to: Vectors | None = None) -> Vectors:
        """`to` is from `keys_and_values`. Without it, `x` attends to itself."""
        keys, values = self.keys_and_values(name, x) if to is None else to
        heard = attend(heads, self.dense(f"{name}.q_proj", x), keys, values)
        return self.dense(f"{name}.out_proj", heard)

    def feed_forward(self, name: str, x: Vectors) -> Vectors:
        return self.dense(f"{name}.fc2", gelu(self.dense(f"{name}.fc1", x)))


def attend(heads: int, *query_key_value: Vectors) -> Vectors:
    query, key, value = (x.reshape(len(x), heads, -1).swapaxes(0, 1) for x in query_key_value)
    weights = query * query.shape[2] ** -0.5 @ key.swapaxes(1, 2)
    weights -= weights.max(axis=2, keepdims=True)
    np.exp(weights, out=weights)
    heard: Vectors = weights @ value / weights.sum(axis=2, keepdims=True)
    return heard.swapaxes(0, 1).reshape(query_key_value[0].shape)


def gelu(x: Vectors) -> Vectors:
    """The tanh form. numpy has no erf, and scipy's takes as long as all the rest."""
    y: Vectors = 0.5 * x * (1 + np.tanh(x * (0.7978846 + 0.0356774 * x * x)))
    return y
