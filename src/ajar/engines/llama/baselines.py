"""Does work that our engine did again in other ways, token for token, and times each."""

import asyncio
import itertools
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import httpx
import llama_cpp
from pydantic import BaseModel, ValidationError

from ajar.engines.llama.engine import LlamaEngine
from ajar.engines.llama.jobs import Job, Speech
from ajar.engines.llama.sampling import PENALTY_WINDOW, Dice
from ajar.house.audit.outcomes import Fault
from ajar.house.errors import AjarError

RATE_TOKENS = 512


@dataclass(frozen=True)
class Work:
    prompt: list[int]
    output: list[int]
    dice: Dice

    def after(self, ours: "Work", theirs: list[int]) -> "Work":
        """If this goes on from our output, it goes on from theirs, which they have cached."""
        start = [*ours.prompt, *ours.output]
        if self.prompt[: len(start)] != start:
            return self
        return replace(self, prompt=[*ours.prompt, *theirs, *self.prompt[len(start) :]])


class Recorder(LlamaEngine):
    """Keeps the tokens of each speech."""

    def __init__(self, engine: LlamaEngine) -> None:
        super().__init__(engine._worker, engine._model)
        self.work: list[Work] = []

    async def _run(self, job: Job, sampling: object) -> dict[str, object] | Fault:
        ran = await super()._run(job, sampling)
        if isinstance(ran, Fault):
            raise AjarError(f"The model failed: {ran.cause}")
        if isinstance(job, Speech):
            prompt = [step for step in job.steps if isinstance(step, int)]
            self.work.append(Work(prompt, job.tokens, job.dice))
        return ran

    async def prompt_rate(self) -> float:
        """Tokens a second on a prompt of which nothing is cached."""
        speech = Speech(list(range(1000, 1000 + RATE_TOKENS)), Dice(0), room=1)
        began = time.perf_counter()
        await super()._run(speech, None)
        return RATE_TOKENS / (time.perf_counter() - began)


def distinct_tokens(work: Sequence[Work]) -> int:
    """What any engine must decode: each token once for each distinct text before it."""
    seen: dict[tuple[int, int], int] = {}
    for one in work:
        node = 0
        for token in (*one.prompt, *one.output):
            node = seen.setdefault((node, token), len(seen) + 1)
    return len(seen)


def one_after_another(file: Path, work: Sequence[Work], context: int, threads: int) -> float:
    """Seconds with the `Llama` class, which reuses what a prompt shares with the one before."""
    llama = llama_cpp.Llama(
        str(file),
        n_ctx=context,
        n_threads=threads,
        n_threads_batch=threads,
        n_gpu_layers=-1,
        last_n_tokens_size=PENALTY_WINDOW,
        verbose=False,
    )
    try:
        began, said = time.perf_counter(), list[int]()
        for before, one in zip([None, *work], work, strict=False):
            dice, prompt = one.dice, (one.after(before, said) if before else one).prompt
            tokens = llama.generate(
                prompt,
                top_k=dice.top_k,
                top_p=dice.top_p,
                temp=dice.temperature,
                repeat_penalty=dice.repeat_penalty,
            )
            # One more is drawn than is kept, as ours drew the token that ended the answer.
            said = list(itertools.islice(tokens, len(one.output) + 1))[:-1]
        return time.perf_counter() - began
    finally:
        llama.close()


class _Completion(BaseModel):
    tokens: list[int]


async def on_a_peer(url: str, stages: Sequence[Sequence[Work]]) -> float:
    """Seconds on a llama-server, which gets all the calls of a stage at once."""
    began = time.perf_counter()
    async with _client(url) as client:
        before: tuple[Work, list[int]] | None = None
        for stage in filter(None, stages):
            asked = [one.after(*before) if before else one for one in stage]
            said = await asyncio.gather(*(_complete(client, one) for one in asked))
            before = stage[-1], said[-1][:-1]
    return time.perf_counter() - began


async def check_peer(url: str, file: Path) -> None:
    """Before minutes are spent on the other two."""
    try:
        async with _client(url) as client:
            loaded = (await client.get("/props", timeout=10)).json()["model_path"]
    except (httpx.HTTPError, httpx.InvalidURL, ValueError, KeyError, TypeError):
        raise AjarError(f"No llama-server answers at {url}. Start it with -m {file}.") from None
    if Path(loaded).name != file.name:
        raise AjarError(f"The peer runs {Path(loaded).name}. Start it with -m {file}.")


def _client(url: str) -> httpx.AsyncClient:
    return httpx.AsyncClient(base_url=url.rstrip("/").removesuffix("/v1"), timeout=None)


async def _complete(client: httpx.AsyncClient, one: Work) -> list[int]:
    request = {
        "prompt": one.prompt,
        "n_predict": len(one.output) + 1,
        "ignore_eos": True,
        "cache_prompt": True,
        "return_tokens": True,
        "temperature": one.dice.temperature,
        "top_k": one.dice.top_k,
        "top_p": one.dice.top_p,
        "repeat_penalty": one.dice.repeat_penalty,
    }
    try:
        reply = (await client.post("/completion", json=request)).raise_for_status()
        tokens = _Completion.model_validate_json(reply.content).tokens
    except (httpx.HTTPError, ValidationError) as error:
        raise AjarError(f"The peer failed: {str(error).splitlines()[0]}") from None
    if len(tokens) != request["n_predict"]:
        raise AjarError("The peer stopped early, so the work is not equal. Give it a larger -c.")
    return tokens
