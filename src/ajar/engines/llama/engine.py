"""A local model behind the engine protocol."""

import asyncio
from collections.abc import Sequence

import jinja2
import llama_cpp

from ajar.engines import speaking
from ajar.engines.adapters import Adapter, Base
from ajar.engines.engine import Answer, Sampling
from ajar.engines.llama.chat import Step, token_count
from ajar.engines.llama.jobs import Job, Speech, Weighing
from ajar.engines.llama.sampling import Dice
from ajar.engines.llama.worker import Worker
from ajar.house.audit.outcomes import Fault
from ajar.house.prompts.prompt import Prompt
from ajar.house.settings.models import ModelSettings

_CLAUSE = Dice(0.0, repeat_penalty=1.0, grammar=r'root ::= " " [^.,\n]{1,150} ","')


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

    def count(self, text: str) -> int:
        return len(self.weights.plain(text))

    async def speak(self, prompt: Prompt, sampling: Sampling) -> Answer | Fault:
        steps = self._steps(prompt)
        if isinstance(steps, Fault):
            return steps
        warmth = round(max(self._model.temperature + sampling.warmer, 0), 2)
        unlike = tuple(self.weights.plain(text) for text in sampling.unlike)
        dice = Dice(warmth, sampling.presence_penalty, unlike=unlike)
        return await self.generate(steps, _CLAUSE if sampling.one_clause else dice)

    async def generate(self, steps: list[Step], dice: Dice) -> Answer | Fault:
        """Goes on from `steps` until the model ends its answer or the context is full."""
        speech = Speech(steps, dice, self.context - token_count(steps), adapter=self.seated)
        speaking.follow(lambda: self.weights.said(speech.tokens[:]))
        ran = await self._run(speech, dice.described())
        if isinstance(ran, Fault):
            return ran
        raw = self.weights.said(speech.tokens)
        return Answer(raw, ran, token_count(steps), len(speech.tokens), speech.reused, speech.cut)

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
        weighing = Weighing(steps, spellings, adapter=self.seated)
        ran = await self._run(weighing, "likeliest option")
        if isinstance(ran, Fault):
            return ran
        odds = {option: weighing.odds[option] for option in options}
        choice = max(odds, key=odds.__getitem__)
        return Answer(choice, ran, token_count(steps), 1, weighing.reused, choice=choice, odds=odds)

    async def seat(self, adapter: Adapter | None) -> None:
        if adapter is not None:
            await asyncio.to_thread(self._worker.lora.load, adapter)
        self.seated = adapter

    def apart(self) -> "LlamaEngine":
        return LlamaEngine(self._worker, self._model)

    async def close(self) -> None:
        await asyncio.to_thread(self._worker.close)

    def _steps(self, prompt: Prompt) -> list[Step] | Fault:
        try:
            return self.chat.steps(prompt)
        except (jinja2.TemplateError, ValueError) as error:
            return Fault(f"the model's chat template refused the prompt ({error})")

    async def _run(self, job: Job, sampling: object) -> dict[str, object] | Fault:
        """Returns the provenance."""
        if token_count(job.steps) >= self.context:
            return Fault(f"the prompt does not fit a context of {self.context} tokens")
        self._worker.submit(job)
        try:
            applied = await asyncio.wrap_future(job.done)
        except Exception as error:
            return Fault(str(error) or type(error).__name__)
        return {
            "engine": f"llama-cpp-python {llama_cpp.__version__}",
            "model": self.base.file.name,
            "sha256": self.base.sha256,
            "adapter": applied and applied.described(),
            "sampling": sampling,
        }
