"""The GGUF file that ajar makes is the same model as the one that transformers loads."""

import numpy as np
import pytest
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from ajar.engines.llama.cache import Cache
from ajar.engines.llama.chat import Chat
from ajar.engines.llama.weights import Weights
from ajar.house.prompts.prompt import Block, system, user
from ajar.house.prompts.write_paths import WritePath

pytestmark = pytest.mark.model

torch.set_num_threads(1)  # on a busy machine, two threads mostly wait for each other

TEXTS = [
    "The quick brown fox doesn't jump; it's 12,345.678 metres away (or 1e-9).",
    "  two spaces,\ttab,   three\n\n\nblank lines\r\nand a trailing space ",
    "naïve café Ångström — “quoted” … Привет, мир. 你好，世界。 مرحبا 🙂",
    "def f(x):\n    return {'a': x[0] ** 2}  # WE'LL see\n",
    "> Lines that start with > are quoted.\n> 2026-01-31 09:30 UTC, 59.998 Hz",
]
ROLE = "You are the poet, one seat on a council."
QUESTION = "A lighthouse keeper counts eleven ships, then a twelfth. What does she write?"


@pytest.fixture(scope="module")
def weights(tiny):
    weights = Weights(tiny, gpu_layers=0)
    yield weights
    weights.close()


@pytest.fixture(scope="module")
def tokenizer(tiny):
    return AutoTokenizer.from_pretrained(tiny.parent / "source")


@pytest.fixture
def chat_tokens(weights):
    role, question = (Block(WritePath.ROLE, "test", text) for text in (ROLE, QUESTION))
    return Chat(weights).steps((system(role), user(question)))


@pytest.mark.parametrize("text", TEXTS)
def test_text_is_split_into_the_same_tokens(weights, tokenizer, text):
    assert weights.plain(text) == tokenizer.encode(text, add_special_tokens=False)


def test_a_chat_is_laid_out_in_the_same_tokens(chat_tokens, tokenizer):
    messages = [{"role": "system", "content": ROLE}, {"role": "user", "content": QUESTION}]
    theirs = tokenizer.apply_chat_template(messages, add_generation_prompt=True)
    assert chat_tokens == theirs["input_ids"]


def test_an_answer_ends_at_the_same_token(weights, tokenizer):
    assert weights.ends_answer(tokenizer.eos_token_id)
    assert not weights.ends_answer(tokenizer.encode(".")[0])


def test_the_next_token_has_the_same_odds_at_every_position(tiny, weights, chat_tokens):
    model = AutoModelForCausalLM.from_pretrained(tiny.parent / "source", dtype=torch.float32)
    with torch.no_grad():
        theirs = model(torch.tensor([chat_tokens])).logits[0].log_softmax(-1)
    cache, logits = Cache(weights, 256, threads=1), []
    strand, _ = cache.read(chat_tokens[:1])
    for token in chat_tokens[1:]:
        logits.append(cache.logits(strand).copy())
        cache.feed([(strand, [token])])
    ours = torch.from_numpy(np.stack([*logits, cache.logits(strand)])).log_softmax(-1)
    cache.close()

    divergence = (theirs.exp() * (theirs - ours)).sum(-1)
    assert divergence.mean() < 0.02  # rounding to 8 bits alone costs this small model 0.007
    assert divergence.max() < 0.3
