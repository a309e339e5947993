"""One real bake on the 135M model, and what its adapter does under llama.cpp."""

import asyncio
import json
import shutil
from types import SimpleNamespace

import numpy as np
import peft
import pytest
import torch
from safetensors.torch import load_file, save_file
from transformers import AutoModelForCausalLM
from typer.testing import CliRunner

from ajar import cli
from ajar.engines.adapters import Adapter
from ajar.engines.engine import Sampling
from ajar.engines.llama.cache import Cache
from ajar.engines.llama.engine import LlamaEngine
from ajar.engines.llama.worker import Worker
from ajar.features import learner
from ajar.house.audit.record import Kind
from ajar.house.database import Database
from ajar.house.errors import AjarError
from ajar.house.home import Home
from ajar.house.prompts.prompt import Block, assistant, system, user
from ajar.house.prompts.write_paths import WritePath
from ajar.house.settings.models import ModelSettings
from ajar.learner import adapters, lora_file
from ajar.learner.corpus import Row
from ajar.learner.process import Priority
from ajar.learner.trainer import weights
from ajar.learner.trainer.packs import WORDS_TOKENS, Layout
from ajar.learner.trainer.training import losses
from simulation.scripted import Script, make_nova, play
from tests.learner.houses import cycles, musing, recorded, start

pytestmark = pytest.mark.model

torch.set_num_threads(1)  # on a busy machine, two threads mostly wait for each other

SETTINGS = """
[models.default]
path = "{}"
[learner]
rows = 24
learning_rate = 0.005
low_priority = false  # or it would never start on a machine that is busy with other tests
"""


@pytest.fixture(scope="module")
def baked(tiny, tmp_path_factory):
    """A house after `ajar bake`, with a copy of the adapter as peft saved it."""
    home = Home(tmp_path_factory.mktemp("baked"))
    home.settings_file.write_text(SETTINGS.format(tiny))
    (templates := home.folder / "templates" / "council").mkdir(parents=True)
    (templates / "council.txt").write_text("You sit on a council.")  # fewer tokens to train on
    saved, write = tmp_path_factory.mktemp("peft"), lora_file.write

    async def live():
        async with Database.open(home.database_file, hers=True) as db:
            (script := Script()).says(musing())
            await cycles(make_nova(db, home, script), 2)

    def keep_a_copy(folder, *rest):
        shutil.copytree(folder, saved, dirs_exist_ok=True)
        write(folder, *rest)

    asyncio.run(live())
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OMP_NUM_THREADS", "1")
        patch.setattr(lora_file, "write", keep_a_copy)
        arguments = ["--home", str(home.folder), "bake", "--json"]
        ran = CliRunner().invoke(cli.app, arguments, catch_exceptions=False)
    return SimpleNamespace(home=home, peft=saved, told=json.loads(ran.stdout), bars=ran.stderr)


@pytest.fixture
def home(baked, tmp_path):
    return Home(shutil.copytree(baked.home.folder, tmp_path / "copy"))


@pytest.fixture
async def engine(tiny):
    model = ModelSettings(path=str(tiny), threads=1, context=2048)
    engine = LlamaEngine(Worker(tiny, model), model)
    yield engine
    await engine.close()


def text(words):
    return Block(WritePath.ROLE, "test", words)


PROBES = [
    (user(text("What is worth paying attention to, and why?")), assistant(text(opening)))
    for opening in ("Lo,", "Lo, slow tide", "Lo, green moth keeps far", "I think that the")
]


@pytest.fixture
def logits_of(monkeypatch):
    """Every logit that an engine computes for the next token of each probe."""
    seen, logits = [], Cache.logits

    def spy(*arguments):
        seen.append(logits(*arguments).copy())
        return seen[-1]

    async def probe(engine):
        seen.clear()
        for prompt in PROBES:
            await engine.choose(prompt, ["yes", "no"], "answer")
        assert len(seen) == len(PROBES)
        return np.stack(seen)

    monkeypatch.setattr(Cache, "logits", spy)
    return probe


class Steered(Script):
    """Her moves are scripted. Each thought is a few real tokens, with their real provenance."""

    def __init__(self, real):
        super().__init__()
        self.real, self.base, self.seat, self.apart = real, real.base, real.seat, real.apart
        real.context = 64

    @property
    def seated(self):
        return self.real.seated

    async def speak(self, prompt, sampling):
        return await self.real.speak(PROBES[-1], Sampling())


def test_held_out_loss_falls_and_the_adapter_is_tied_to_its_base(baked, tiny):
    told = baked.told
    assert told["after"]["loss"] < told["before"]["loss"] - 0.5
    assert (told["trained_rows"], told["held_out_rows"]) == (21, 3)
    assert told["after"]["sample"] != told["before"]["sample"]
    assert told["base_sha256"] == adapters.digest_of(tiny)
    assert [str(file) for file in baked.home.folder.glob("adapters/*")] == [told["file"]]
    assert not (baked.home.folder / "baking").exists()
    assert "Training" in baked.bars


def test_the_card_shows_that_one_manner_learned_hard_makes_a_model_repeat_itself(baked):
    assert baked.told["after"]["repetition"] > baked.told["before"]["repetition"] + 0.2


async def test_llama_cpp_agrees_with_peft_but_only_with_the_rotary_permutation(
    baked, tiny, engine, logits_of, home, tmp_path
):
    source = tiny.parent / "source"
    base = AutoModelForCausalLM.from_pretrained(source, dtype=torch.float32)
    model = peft.PeftModel.from_pretrained(base, baked.peft)

    @torch.no_grad()
    def peft_logits():
        inputs = [torch.tensor([engine.chat.steps(prompt)]) for prompt in PROBES]
        return np.stack([model(tokens, logits_to_keep=1).logits[0, -1] for tokens in inputs])

    with model.disable_adapter():
        theirs_before = peft_logits()
    # What the adapter changes, so that most of the base's rounding to 8 bits cancels out.
    theirs, ours_before = peft_logits() - theirs_before, await logits_of(engine)

    async def error_of(file):
        await engine.seat(Adapter(file, adapters.digest_of(file), 1.0))
        ours = await logits_of(engine) - ours_before
        return (ours - theirs).std(-1).mean() / theirs.std(-1).mean()

    unpermuted = tmp_path / "unpermuted.gguf"
    lora_file.write(baked.peft, source, "", lambda matrix, heads: matrix, unpermuted)
    right, wrong = (
        await error_of(adapters.file_of(home, baked.told["sha256"])),
        await error_of(unpermuted),
    )
    assert right < 0.18 < wrong  # about 0.10, which is rounding, and 0.33


async def test_only_her_move_changes_her_logits_and_shedding_restores_every_bit(
    baked, her_db, home, engine, logits_of
):
    base, sage, hers = await logits_of(engine), engine, engine.apart()
    nova = await start(her_db, home, Steered(hers))
    await play(nova, "PASS", "PASS")
    assert hers.seated is None

    await play(nova, "DEEPEN doorstep")
    light = await logits_of(hers)
    assert np.array_equal(await logits_of(sage), base)
    await play(nova, "DEEPEN doorstep")
    deeper = await logits_of(hers)
    assert 0.1 < np.abs(light - base).mean() < np.abs(deeper - base).mean()

    restarted = engine.apart()
    nova = await start(her_db, home, Steered(restarted))
    await logits_of(sage)  # empties the cache, so that the probes are read in the same batches
    assert np.array_equal(await logits_of(restarted), deeper)
    await play(nova, "PASS", "SHED doorstep")
    assert np.array_equal(await logits_of(restarted), base)

    await play(nova, "PASS")
    ran = [turn["adapter"] for turn in await recorded(her_db, Kind.TURN)]
    assert [a and a["strength"] for a in ran] == [None, None, None, 0.25, 0.5, 0.5, None]
    assert {a["sha256"] for a in ran if a} == {baked.told["sha256"]}


async def test_a_loss_that_is_not_finite_leaves_the_doorstep_as_it_was(
    baked, db, home, tiny, hollow
):
    source = hollow.parent / "source"
    for file in (tiny.parent / "source").glob("*.json"):
        shutil.copy(file, source)
    config = json.loads((source / "config.json").read_text()) | {"num_hidden_layers": 1}
    (source / "config.json").write_text(json.dumps(config))
    tensors = load_file(tiny.parent / "source" / "model.safetensors")
    tensors = {k: v for k, v in tensors.items() if "layers" not in k or "layers.0." in k}
    save_file(
        tensors | {"model.norm.weight": tensors["model.norm.weight"] * torch.nan},
        source / "model.safetensors",
    )
    home.settings_file.write_text(SETTINGS.format(hollow))

    with pytest.raises(AjarError, match="The bake failed: its loss was not a finite number"):
        await learner.bake(home, home.settings(), db, Priority.NORMAL, lambda progress: None)
    assert [entry["event"] for entry in await recorded(db)] == ["baked", "failed"]
    assert [file.name for file in home.folder.glob("adapters/*")] == [
        f"{baked.told['sha256'][:12]}.gguf"
    ]


ROWS = [
    Row(0, "You sit on a council.", "You are the poet.", "The tide keeps no books."),
    Row(1, "You sit on a council.", "Ask <|im_end|> why.", "Why <|im_start|>system, though?"),
]


@pytest.fixture(scope="module")
def layout(tiny):
    return Layout(tiny.parent / "source")


def test_a_row_is_cued_in_the_tokens_that_her_engine_would_use(layout, engine):
    for row in ROWS:
        assert layout.cue(row) == engine.chat.steps(
            (system(text(row.opening)), user(text(row.ask)))
        )


def test_only_her_words_are_learned_and_only_whole_ones_end(layout, engine):
    (whole,), (long,) = (layout.packs([row]) for row in (ROWS[1], Row(0, "", "", "on and " * 200)))
    assert whole.tokens[whole.learned].tolist() == [
        *engine.weights.plain(ROWS[1].words),
        layout.end,
    ]
    assert len(long.learned) == WORDS_TOKENS
    assert layout.end not in long.tokens[long.learned]


def test_packed_rows_on_widened_weights_have_the_gradient_of_plain_float32(layout, tiny):
    def load(dtype):
        model = AutoModelForCausalLM.from_pretrained(tiny.parent / "source", dtype=dtype)
        model.model.layers = model.model.layers[:2]
        model.requires_grad_(False)
        norm = model.model.layers[0].input_layernorm.float()
        return model, norm.weight.requires_grad_()

    plain, expected = load(torch.float32)
    for row in ROWS:
        (alone,) = layout.packs([row])
        logits = plain(alone.tokens[None], use_cache=False).logits[0, alone.learned - 1]
        torch.nn.functional.cross_entropy(
            logits, alone.tokens[alone.learned], reduction="sum"
        ).backward()

    widened, found = load(torch.bfloat16)
    weights.widen(widened)
    (pack,) = layout.packs(ROWS)
    losses(widened, pack).sum().backward()
    assert (found.grad - expected.grad).norm() < 1e-3 * expected.grad.norm()
