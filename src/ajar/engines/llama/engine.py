"""A local model behind the engine protocol."""

import asyncio
from collections.abc import Sequence
from itertools import takewhile

import jinja2
import llama_cpp

from ajar.engines import speaking
from ajar.engines.adapters import Adapter, Base
from ajar.engines.engine import Answer, Sampling
from ajar.engines.llama.cache import common
from ajar.engines.llama.chat import Step, token_count
from ajar.engines.llama.jobs import Job, Speech, Weighing
from ajar.engines.llama.sampling import Dice
from ajar.engines.llama.worker import Worker
from ajar.house.audit.outcomes import Fault
from ajar.house.prompts.prompt import Prompt, note, user
from ajar.house.prompts.write_paths import WritePath
from ajar.house.settings.models import ModelSettings

_CLAUSE = Dice(0.0, repeat_penalty=1.0, grammar=r'root ::= " " [^.,\n]{1,150} ","')
_TEMPLATES = (WritePath.ROLE, WritePath.FRAME)


class LlamaEngine:
    weighs = True

    def __init__(self, worker: Worker, model: ModelSettings) -> None:
        self.context = min(model.context, worker.context)
        self.chat = worker.chat
        self.weights = worker.weights
        self.base = Base(worker.weights.file, worker.weights.digest)
        self.seated: Adapter | None = None
        self._worker = worker
        self._model = model
        self._in_hand: set[Job] = set()

    def count(self, text: str) -> int:
        return len(self.weights.plain(text))

    async def speak(self, prompt: Prompt, sampling: Sampling) -> Answer | Fault:
        steps = self._steps(prompt)
        if isinstance(steps, Fault):
            return steps
        warmth = round(max(self._model.temperature + sampling.warmer, 0), 2)
        unlike = tuple(self.weights.plain(text) for text in sampling.unlike)
        # After so many quoted blocks, a small model would set its own words out as a quotation.
        dice = Dice(warmth, sampling.presence_penalty, unlike=unlike, not_first=">")
        dice = _CLAUSE if sampling.one_clause else dice
        return await self.generate(steps, dice, self._start_of(prompt, steps))

    async def generate(
        self, steps: list[Step], dice: Dice, start: Sequence[int] = ()
    ) -> Answer | Fault:
        """Goes on from `steps` until the model ends its answer or the context is full."""
        speech = Speech(steps, dice, self.context - token_count(steps), start=[*start])
        speaking.follow(lambda: self.weights.said(speech.tokens[:]))
        ran = await self._run(speech, dice.described())
        if isinstance(ran, Fault):
            return ran
        raw = self.weights.said(speech.tokens)
        return Answer(raw, ran, token_count(steps), len(speech.tokens), _reused(speech), speech.cut)

    async def choose(self, prompt: Prompt, options: Sequence[str], field: str) -> Answer | Fault:
        steps = self._steps(prompt)
        if isinstance(steps, Fault):
            return steps
        gap = " " if prompt[-1].role == "assistant" else ""
        spellings = {
            tuple(self.weights.plain(gap + spelling) + self.weights.plain(".")): option
            for option in options
            for spelling in (option, option.capitalize())
        }
        weighing = Weighing(steps, spellings, start=self._start_of(prompt, steps))
        ran = await self._run(weighing, "likeliest option")
        if isinstance(ran, Fault):
            return ran
        odds = {option: weighing.odds[option] for option in options}
        choice = max(odds, key=odds.__getitem__)
        return Answer(
            choice, ran, token_count(steps), 1, _reused(weighing), choice=choice, odds=odds
        )

    async def seat(self, adapter: Adapter | None) -> None:
        if adapter is not None:
            await asyncio.to_thread(self._worker.lora.load, adapter)
        self.seated = adapter
        for job in self._in_hand:
            job.adapter = adapter

    def apart(self) -> "LlamaEngine":
        return LlamaEngine(self._worker, self._model)

    async def close(self) -> None:
        await asyncio.to_thread(self._worker.close)

    def _steps(self, prompt: Prompt) -> list[Step] | Fault:
        try:
            return self.chat.steps(prompt)
        except (jinja2.TemplateError, ValueError) as error:
            return Fault(f"the model's chat template refused the prompt ({error})")

    def _start_of(self, prompt: Prompt, steps: list[Step]) -> list[int]:
        """The tokens with which it begins, as far as they hold nothing but templates."""
        worded = [*takewhile(lambda m: all(b.path in _TEMPLATES for b in m.blocks), prompt[:-1])]
        more = takewhile(lambda b: b.source.startswith("template "), prompt[len(worded)].blocks)
        other = self._steps((*worded, user(*more, note(""))))
        shared = () if isinstance(other, Fault) else steps[: common(steps, other)]
        return [step for step in shared if isinstance(step, int)]

    async def _run(self, job: Job, sampling: object) -> dict[str, object] | Fault:
        """Returns the provenance."""
        if token_count(job.steps) >= self.context:
            return Fault(f"the prompt does not fit a context of {self.context} tokens")
        job.adapter = at_first = self.seated
        self._in_hand.add(job)
        self._worker.submit(job)
        try:
            applied = await asyncio.wrap_future(job.done)
        except Exception as error:
            return Fault(str(error) or type(error).__name__)
        finally:
            self._in_hand.remove(job)
        changed = {"adapter_at_first": at_first and at_first.described()}
        return (changed if applied != at_first else {}) | {
            "engine": f"llama-cpp-python {llama_cpp.__version__}",
            "model": self.base.file.name,
            "sha256": self.base.sha256,
            "adapter": applied and applied.described(),
            "sampling": sampling,
        }


def _reused(job: Job) -> int:
    return max(token_count(job.steps) - job.read, 0)
