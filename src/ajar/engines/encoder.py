"""The multilingual sentence encoder that the whole process shares: BERT, in numpy.

Run as `python -m ajar.engines.encoder`, it fetches the model. A failure's cause goes to
standard output.
"""

import asyncio
import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TypeVar

import numpy as np

from ajar.engines.fetching import cache_folder, fetch_files
from ajar.engines.network import Network, attend, gelu
from ajar.engines.network import Vectors as Vectors
from ajar.house.errors import AjarError
from ajar.house.text import storable
from ajar.house.threads import detached

REPO = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
VOCABULARY, WEIGHTS = "sentencepiece.bpe.model", "model.safetensors"
FAILURE = "failure.txt"
"""Why the last fetch failed, for other processes to tell."""
WIDTH, HEADS, LAYERS = 384, 12, 12
TOKENS = 128
"""What it was trained on. It does not read past them."""
BATCH = 16

T = TypeVar("T")

_loading = threading.Lock()


class NotHere(AjarError):
    """The model is missing, and no fetch of it has failed."""


class Encoder:
    """Safe to use from any thread."""

    def __init__(self, folder: Path) -> None:
        from sentencepiece import SentencePieceProcessor
        from threadpoolctl import threadpool_limits

        self._pieces = SentencePieceProcessor(str(folder / VOCABULARY))
        self._net = Network(folder / WEIGHTS, epsilon=1e-12)
        # BLAS would start a thread a core, and they spin against those of the chat model.
        threadpool_limits(1, "blas")

    def encode(self, texts: Sequence[str]) -> Vectors:
        """A row of length 1 for each text, so that a dot product is a cosine."""
        means = np.array([one.mean(axis=0) for one in self.by_token(texts)]).reshape(-1, WIDTH)
        unit: Vectors = means / np.linalg.norm(means, axis=1, keepdims=True)
        return unit

    def by_token(self, texts: Sequence[str], layers: int = LAYERS) -> Iterator[Vectors]:
        """For each text, a row for each of its tokens, as it stands after so many layers."""
        for start in range(0, len(texts), BATCH):
            batch = [self.tokens(text) for text in texts[start : start + BATCH]]
            yield from self._read(batch, layers)

    def tokens(self, text: str) -> list[int]:
        """The model's ids are one above SentencePiece's, but for 3, the unknown piece."""
        pieces = self._pieces.encode(storable(text[: 20 * TOKENS]))[: TOKENS - 2]
        return [0, *(piece + 1 if piece else 3 for piece in pieces), 2]

    def _read(self, batch: list[list[int]], layers: int) -> list[Vectors]:
        """The texts lie end to end, with no padding. Only attention takes them apart."""
        ends = np.cumsum([len(tokens) for tokens in batch])[:-1]
        net = self._net
        table = {
            name: net[f"embeddings.{name}_embeddings.weight"]
            for name in ("word", "position", "token_type")
        }
        x = np.concatenate([table["word"][t] + table["position"][: len(t)] for t in batch])
        x = net.norm("embeddings.LayerNorm", x + table["token_type"][0])
        for n in range(layers):
            layer = f"encoder.layer.{n}"
            asked = (
                np.split(net.dense(f"{layer}.attention.self.{name}", x), ends)
                for name in ("query", "key", "value")
            )
            heard = np.concatenate([attend(HEADS, *one) for one in zip(*asked, strict=True)])
            x += net.dense(f"{layer}.attention.output.dense", heard)
            x = net.norm(f"{layer}.attention.output.LayerNorm", x)
            wide = gelu(net.dense(f"{layer}.intermediate.dense", x))
            x = net.norm(f"{layer}.output.LayerNorm", x + net.dense(f"{layer}.output.dense", wide))
        return np.split(x, ends)


def folder() -> Path:
    return Path(os.environ.get("AJAR_ENCODER") or cache_folder(REPO))


def load() -> Encoder:
    """The one encoder. It never fetches: without the model, it raises an error that says why."""
    with _loading:
        return _load(folder())


async def use(work: Callable[[Encoder], T]) -> T | None:
    """Does `work` off the event loop. None, at once, while the model cannot be had."""
    if (folder() / WEIGHTS).exists():
        with suppress(AjarError):
            return await detached(lambda: work(load()), "encoder")
    return None


async def encode(texts: Sequence[str]) -> Vectors | None:
    return await use(lambda encoder: encoder.encode(texts))


async def encode_gently(texts: Sequence[str]) -> Vectors | None:
    """For work that can wait: it gives way to the chat model."""

    def work(encoder: Encoder) -> Vectors:
        if sys.platform == "linux":  # where a priority is one thread's, and ends with it
            os.nice(15)
        return encoder.encode(texts)

    return await use(work)


async def fetch() -> None:
    """Gets the model unless it is here. A process of its own does it, which a stop can end."""
    try:
        await detached(load, "encoder")
    except AjarError:
        if os.environ.get("AJAR_ENCODER"):
            raise
        pipes = asyncio.subprocess
        process = await asyncio.create_subprocess_exec(
            sys.executable,
            "-P",
            "-m",
            __name__,
            stdout=pipes.PIPE,
            stderr=pipes.DEVNULL,
            start_new_session=True,
        )
        try:
            cause, _ = await process.communicate()
        except asyncio.CancelledError:
            with suppress(ProcessLookupError):
                process.kill()
            await process.wait()
            raise
        if process.returncode:
            told = cause.decode().strip() or f"Fetching {REPO} was cut off."
            with suppress(OSError):
                (folder() / FAILURE).write_text(told, "utf-8")
            raise AjarError(told) from None
        await detached(load, "encoder")


@cache
def _load(folder: Path) -> Encoder:
    if not (folder / WEIGHTS).exists():
        if (folder / FAILURE).exists():
            raise AjarError((folder / FAILURE).read_text("utf-8"))
        raise NotHere(f"{REPO} is not in {folder}.")
    try:
        encoder = Encoder(folder)
        encoder.encode([""])
    except (OSError, RuntimeError, ValueError, LookupError) as error:
        raise AjarError(f"The copy of {REPO} in {folder} is damaged ({error}).") from None
    return encoder


if __name__ == "__main__":
    try:
        fetch_files(REPO, [VOCABULARY, WEIGHTS])
    except AjarError as error:
        print(error)
        sys.exit(1)
