"""Sliding windows, recurrent layers and files in parts, on llama.cpp with random weights."""

import asyncio
import random
from contextlib import ExitStack

import numpy as np
import pytest

from ajar.engines.engine import Sampling
from ajar.engines.llama.cache import Cache
from ajar.engines.llama.chat import Chat
from ajar.engines.llama.jobs import weigh
from ajar.engines.llama.weights import Weights
from ajar.engines.loading import loaded, model_files
from ajar.engines.reasoning import spoken_part
from ajar.house.clock import Clock
from ajar.house.prompts.prompt import Block, assistant, note, system, user
from ajar.house.prompts.write_paths import WritePath
from ajar.house.settings import Settings
from simulation import tiny_models

every = pytest.mark.parametrize("architecture", tiny_models.ARCHITECTURES)


@pytest.fixture
def load(tmp_path):
    """Gives the weights, and two caches over them."""
    with ExitStack() as stack:

        def load(architecture="llama", **how):
            weights = Weights(tiny_models.write(tmp_path / "m.gguf", architecture, **how), 0)
            stack.callback(weights.close)
            caches = [Cache(weights, 512, 1) for _ in range(2)]
            for cache in caches:
                stack.callback(cache.close)
            return weights, *caches

        yield load


def logits_after(cache, steps):
    strand, reused = cache.read(steps)
    cache.release(strand)
    return cache.logits(strand).copy(), reused


@every
def test_a_reused_start_gives_the_logits_of_a_fresh_one_far_past_the_window(load, architecture):
    _, used, fresh = load(architecture)
    dice = random.Random(0)

    def some(count):
        return dice.choices(range(10, 260), k=count)

    heads, reused = [some(5 * tiny_models.WINDOW) for _ in range(2)], 0
    for _ in range(40):  # enough to go round the cache many times
        prompt = dice.choice(heads)[: dice.choice([48, 80])] + some(dice.randrange(1, 120))
        fresh.clear()
        got, free = logits_after(used, prompt)
        np.testing.assert_allclose(got, logits_after(fresh, prompt)[0], atol=0.05)
        reused += free
    assert reused > 40 * 30


@every
def test_options_are_weighed_alike_whichever_is_tried_first(load, architecture):
    _, cache, _ = load(architecture)
    spellings = {(20, 21, 22): "a", (20, 21, 23): "b", (20, 24): "c", (30, 31): "d", (30, 32): "e"}
    odds = []
    for order in (spellings, dict(reversed(spellings.items()))):
        strand, _ = cache.read(list(range(40, 140)))
        odds.append(weigh(cache, strand, order))
        cache.release(strand)
    assert odds[0] == pytest.approx(odds[1], abs=0.01) and min(odds[0].values()) > 0


@every
async def test_seats_that_speak_together_say_what_each_would_alone(home, tmp_path, architecture):
    file = tiny_models.write(tmp_path / "m.gguf", architecture, tensors_a_file=9)
    settings = Settings(models={"m": {"path": str(file), "temperature": 0.0, "threads": 1}})
    guide = [Block(WritePath.TASTE, name, f"- {name}", form="unordered") for name in "abc"]
    prompts = [(user(note("Hear this. " * 8), *guide, note(f"You are {n}.")),) for n in range(12)]
    files = model_files(home, settings, ["m"])
    async with loaded(home, settings, ["m"], files, Clock()) as models:
        engine = models["m"].engine
        engine.context = engine.count(str(prompts[0][0])) + 40
        together = await asyncio.gather(*(engine.speak(prompt, Sampling()) for prompt in prompts))
        alone = [await engine.speak(prompt, Sampling()) for prompt in prompts]
    assert "00001-of" in file.name and any(answer.output_tokens > 5 for answer in alone)
    # Rounding differs with the size of a batch, and can tip a close call.
    assert sum(a.raw == b.raw for a, b in zip(together, alone, strict=True)) >= 10


def test_the_digest_of_a_model_in_parts_covers_them_all(load, tmp_path):
    before = load(tensors_a_file=9)[0]
    last = max(tmp_path.glob("*.gguf"))
    last.write_bytes(last.read_bytes()[:-4] + bytes(4))
    after = Weights(before.file, 0)
    after.close()
    assert after.digest != before.digest


EACH = "{% for m in messages %}[{{ m.role }}]{{ m.content }}{% endfor %}"
NO_SYSTEM = "{% if messages[0].role == 'system' %}{{ raise_exception('no') }}{% endif %}"
CHANNELS = (
    "{% for m in messages %}[{{ m.role }}]{% if m.role == 'assistant' %}final:{% endif %}"
    "{{ m.content }}{% endfor %}[assistant]"
)


@pytest.mark.parametrize(
    ("template", "laid_out"),
    [
        (EACH + "[assistant]", "[system]S[user]U[assistant]A"),
        (NO_SYSTEM + EACH + "[assistant]", "[user]S\n\nU[assistant]A"),
        (EACH.replace("messages", "messages if m.role != 'system'"), "[user]S\n\nU[assistant]A"),
        ("{% for tool in tools %}{% endfor %}" + EACH, "[system]S[user]U[assistant]A"),
        (EACH + "[assistant]<think>", "[system]S[user]U[assistant]<think></think>\n\nA"),
        (EACH + "[assistant]<think></think>", "[system]S[user]U[assistant]<think></think>A"),
        (CHANNELS, "[system]S[user]U[assistant]final:A"),
    ],
    ids=["plain", "refuses system", "drops system", "loops on tools", "thinks", "no", "channels"],
)
def test_any_template_gets_her_role_and_ends_where_her_words_begin(load, template, laid_out):
    weights, *_ = load(template=template)
    steps = Chat(weights).steps((system(note("S")), user(note("U")), assistant(note("A"))))
    assert weights.said(steps) == laid_out


def test_a_local_models_channel_tokens_keep_its_analysis_out_of_its_words(load):
    weights, *_ = load()
    output = "<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>final<|message|>"
    assert spoken_part(weights.said(weights.marked(f"{output}Hello.<pad>"))) == "Hello."
