"""Describes a picture with SmolVLM. The half that sees runs in numpy, the other in llama.cpp."""

import ctypes
import io
import re

import numpy as np
from PIL import Image

from ajar.engines.fetching import fetch_files, fetching
from ajar.engines.network import Network, Vectors
from ajar.engines.perception import DESCRIBER
from ajar.house.errors import AjarError

SIDE, PATCH, MERGED = 512, 16, 4
"""It sees a square of 32 by 32 patches, and each 4 by 4 of them become one token."""
HEADS, LAYERS = 12, 12
BEFORE = "<|im_start|>User:<fake_token_around_image><global-img>"
QUESTION = "What is in this picture? Mention colours and any text."
AFTER = f"<fake_token_around_image>{QUESTION}<end_of_utterance>\nAssistant:"
MOST_TOKENS = 100


def fetch() -> None:
    from ajar.engines.converting import convert

    names = ["config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"]
    fetch_files(DESCRIBER.repo, names)
    with fetching(DESCRIBER.repo):
        if not DESCRIBER.is_here:  # another house may have been first
            convert(DESCRIBER.folder, DESCRIBER.folder / DESCRIBER.last_file, "Q8_0")


def read(data: bytes) -> str:
    """The first paragraph's whole sentences, each once. The further it goes, the more it errs."""
    written = " ".join(_write(_see(data)).strip().partition("\n\n")[0].split())
    sentences = re.findall(r"\S.*?[.!?][\"'”]?(?= |$)", written)
    return " ".join(dict.fromkeys(sentences)) or written


def _see(data: bytes) -> Vectors:
    """The picture as 64 tokens' embeddings."""
    net, across = Network(DESCRIBER.folder / "model.safetensors", epsilon=1e-6), SIDE // PATCH
    square = Image.open(io.BytesIO(data)).resize((SIDE, SIDE), Image.Resampling.LANCZOS)
    pixels = np.asarray(square, np.float32) / 127.5 - 1
    patches = pixels.reshape(across, PATCH, across, PATCH, 3).transpose(0, 2, 4, 1, 3)
    x = net.dense("model.vision_model.embeddings.patch_embedding", patches.reshape(across**2, -1))
    x += net["model.vision_model.embeddings.position_embedding.weight"]
    for n in range(LAYERS):
        layer = f"model.vision_model.encoder.layers.{n}"
        x += net.attention(f"{layer}.self_attn", HEADS, net.norm(f"{layer}.layer_norm1", x))
        x += net.feed_forward(f"{layer}.mlp", net.norm(f"{layer}.layer_norm2", x))
    x, across = net.norm("model.vision_model.post_layernorm", x), across // MERGED
    merged = x.reshape(across, MERGED, across, -1).swapaxes(1, 2).reshape(across**2, -1)
    return net.dense("model.connector.modality_projection.proj", merged)


def _write(seen: Vectors) -> str:
    """Nothing is freed, since the process ends with it."""
    from ajar.engines.llama import library  # first, so that the faster kernels are used
    from ajar.engines.llama.weights import Weights

    import llama_cpp  # isort: skip

    weights = Weights(DESCRIBER.folder / DESCRIBER.last_file, gpu_layers=0)
    options = llama_cpp.llama_context_default_params()
    options.n_ctx = options.n_batch = options.n_ubatch = 256
    options.n_threads = options.n_threads_batch = 1  # a deep cycle may be using the others
    if not (context := llama_cpp.llama_init_from_model(weights.model, options)):
        raise AjarError(f"{DESCRIBER.name} could not start: {library.last_error()}")

    def likeliest_after(batch: llama_cpp.llama_batch) -> int:
        if llama_cpp.llama_decode(context, batch):
            raise AjarError(f"{DESCRIBER.name} failed: {library.last_error()}")
        logits = llama_cpp.llama_get_logits_ith(context, -1)
        return int(np.ctypeslib.as_array(logits, (weights.vocabulary_size,)).argmax())

    def after(tokens: list[int]) -> int:
        array = (llama_cpp.llama_token * len(tokens))(*tokens)
        return likeliest_after(llama_cpp.llama_batch_get_one(array, len(tokens)))

    after(weights.marked(BEFORE))
    rows = seen.ctypes.data_as(ctypes.POINTER(ctypes.c_float))
    likeliest_after(llama_cpp.llama_batch(n_tokens=len(seen), embd=rows))
    said = [after(weights.marked(AFTER))]
    while not weights.ends_answer(said[-1]) and len(said) < MOST_TOKENS:
        said.append(after(said[-1:]))
    return weights.said(said)
