"""The sentence encoder: its numbers, and what callers get while it cannot be had."""

import asyncio
import socket

import numpy as np
import psutil
import pytest

from ajar.engines import encoder
from ajar.house.errors import AjarError

TEXTS = [
    "My cat is called Pixel.",
    "Meine Katze heißt Pixel.",
    "我的猫叫像素。",
    "The train to Oslo leaves at nine. 🚆 \U000f0000",
    "",
    "A long letter about nothing much. " * 100,
]


@pytest.mark.model
async def test_its_vectors_are_those_of_transformers(with_encoder):
    transformers = pytest.importorskip("transformers")
    config = transformers.BertConfig(
        vocab_size=250037, hidden_size=384, intermediate_size=1536, num_attention_heads=12
    )
    model = transformers.BertModel.from_pretrained(encoder.folder(), config=config)
    torch = pytest.importorskip("torch")
    for text, ours in zip(TEXTS, await encoder.encode(TEXTS), strict=True):
        states = model(torch.tensor([encoder.load().tokens(text)])).last_hidden_state
        theirs = states[0].mean(0).detach().numpy()
        assert ours @ theirs / np.linalg.norm(theirs) > 0.9999


@pytest.mark.model
async def test_one_meaning_is_near_itself_in_other_languages(with_encoder):
    english, german, chinese, train = await encoder.encode(TEXTS[:4])
    assert min(english @ german, english @ chinese) > 0.7
    assert english @ train < 0.2


async def test_a_missing_or_damaged_model_gives_none_and_a_cause():
    assert await encoder.encode(["hello"]) is None
    with pytest.raises(AjarError, match="is not in"):
        await encoder.fetch()
    encoder.folder().mkdir()
    for name in (encoder.VOCABULARY, encoder.WEIGHTS):
        (encoder.folder() / name).write_text("half a file")
    assert await encoder.encode(["hello"]) is None
    with pytest.raises(AjarError, match="is damaged"):
        await encoder.fetch()


async def test_a_stop_ends_a_fetch_that_hangs(monkeypatch, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as silent_hub:
        monkeypatch.delenv("AJAR_ENCODER")
        monkeypatch.setenv("AJAR_CACHE", str(tmp_path))
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{silent_hub.getsockname()[1]}")
        before = set(psutil.Process().children())
        fetching = asyncio.create_task(encoder.fetch())
        silent_hub.setblocking(False)
        asked, _ = await asyncio.get_running_loop().sock_accept(silent_hub)
        with asked:
            assert await encoder.encode(["hello"]) is None
            fetching.cancel()
            await asyncio.wait([fetching])
    assert set(psutil.Process().children()) <= before
