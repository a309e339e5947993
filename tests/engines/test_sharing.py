"""How one loaded model is shared between calls, with other programs and across restarts."""

import asyncio
from contextlib import aclosing
from types import SimpleNamespace

import pytest

from ajar.engines.engine import Sampling, going_first
from ajar.engines.llama import cores
from ajar.engines.llama.cache import BATCH_TOKENS, Cache
from ajar.engines.llama.engine import LlamaEngine
from ajar.engines.llama.jobs import Speech
from ajar.engines.llama.sampling import Dice
from ajar.engines.llama.worker import Worker
from ajar.house.prompts.prompt import Block, assistant, note, system, user
from ajar.house.prompts.write_paths import WritePath
from ajar.house.settings.models import ModelSettings

pytestmark = pytest.mark.model

ROLE = system(note("You answer questions on the towns of France, briefly and well. " * 12))


def started(file):
    model = ModelSettings(path=str(file), threads=1, context=2048, temperature=0.0)
    return aclosing(_Closing(Worker(file, model), model))


class _Closing(LlamaEngine):
    aclose = LlamaEngine.close


def asking(letter):
    said = Block(WritePath.LETTER, "test", letter)
    return ROLE, user(said), assistant(note("The answer is"))


async def test_a_call_that_goes_first_comes_into_the_middle_of_a_long_prompt(tiny, monkeypatch):
    with going_first():
        turn = Speech([7] * 10, Dice(0.0), room=2)
    wake, fed = Speech(list(range(1000, 1000 + 3 * BATCH_TOKENS)), Dice(0.0), room=1), []
    feed = Cache.feed

    def feeding(cache, work, **options):
        if not fed:
            engine._worker.submit(turn)
        fed.append(len(work[0][1]))
        feed(cache, work, **options)

    monkeypatch.setattr(Cache, "feed", feeding)
    async with started(tiny) as engine:
        engine._worker.submit(wake)
        await asyncio.wrap_future(wake.done)
    assert fed[:2] == [BATCH_TOKENS, 10] and fed[-2:] == [BATCH_TOKENS] * 2
    assert (wake.read, turn.done.done()) == (3 * BATCH_TOKENS, True)


async def test_a_restart_reads_no_template_again_and_no_letter_is_kept(tiny, tmp_path, monkeypatch):
    monkeypatch.setenv("AJAR_CACHE", str(tmp_path))

    async def after_a_start(letter):
        async with started(tiny) as engine:
            return await engine.choose(asking(letter), ["Paris", "Lyon"], "town")

    first = await after_a_start("What is the capital of France?")
    (file,) = tmp_path.rglob("*.kv")
    kept = file.read_bytes()
    second = await after_a_start("What is the capital of France?")
    assert first.reused_tokens == 0 and 150 < second.reused_tokens < second.prompt_tokens - 7
    assert second.odds == pytest.approx(first.odds, abs=0.01)

    file.write_bytes(kept[:1000])
    assert (await after_a_start("A secret of mine.")).reused_tokens == 0
    assert [one.read_bytes() for one in tmp_path.rglob("*.kv")] == [kept]


async def test_a_restart_goes_on_from_the_nearest_start_on_disk(tiny, tmp_path, monkeypatch):
    monkeypatch.setenv("AJAR_CACHE", str(tmp_path))

    async def after_a_start(towns):
        listed = Block(WritePath.FRAME, "template towns", ", ".join(towns * 40))
        role, letter, opening = asking("What is the capital of France?")
        async with started(tiny) as engine:
            prompt = role, user(listed, *letter.blocks), opening
            return await engine.choose(prompt, ["Paris", "Lyon"], "town")

    first, again, other = [await after_a_start([x, "Nice"]) for x in ("Metz", "Metz", "Brest")]
    assert 7 < again.prompt_tokens - again.reused_tokens < 30
    assert again.odds == pytest.approx(first.odds, abs=0.01)
    assert 150 < other.reused_tokens < again.reused_tokens - 150
    monkeypatch.setenv("AJAR_CACHE", str(tmp_path / "empty"))
    assert other.odds == pytest.approx((await after_a_start(["Brest", "Nice"])).odds, abs=0.01)


async def test_a_change_of_adapter_holds_from_the_next_token(tiny, monkeypatch):
    """The adapter is a stand-in, which leaves the weights as they are."""
    seated, drawn = SimpleNamespace(described=lambda: "seated"), []
    draw = Worker._draw

    def drawing(worker, speaker, guessed):
        drawn.append(worker.lora.applied)
        draw(worker, speaker, guessed)
        if len(drawn) == 2:
            asyncio.run(engine.seat(None))

    monkeypatch.setattr(Worker, "_draw", drawing)
    async with started(tiny) as engine:
        lora = engine._worker.lora
        lora.load, lora.apply = lambda _: None, lambda one: setattr(lora, "applied", one)
        await engine.seat(seated)
        engine.context = 60
        answer = await engine.speak((user(note("Tell a long story.")),), Sampling())
    assert drawn[:2] == [seated] * 2 and drawn[2:] and not any(drawn[2:])
    assert (answer.provenance["adapter_at_first"], answer.provenance["adapter"]) == ("seated", None)


@pytest.mark.parametrize(("busy", "threads"), [(0.2, 4), (4.7, 3), (8, 1)])
def test_cores_that_other_programs_keep_busy_get_no_thread(monkeypatch, busy, threads):
    now = [0.0]
    monkeypatch.setattr(cores, "time", SimpleNamespace(monotonic=lambda: now[0]))
    monkeypatch.setattr(cores, "_allowed", lambda: set(range(8)))
    monkeypatch.setattr(cores, "cores", lambda: 4)
    monkeypatch.setattr(cores, "_used_by_others", lambda: busy * now[0])
    free = cores.FreeCores()
    now[0] = 10
    assert free.count() == threads
