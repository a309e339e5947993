"""A local model behind the engine protocol."""

import asyncio
from collections.abc import Sequence
from dataclasses import asdict

import jinja2
import llama_cpp

from engines.engine import Answer, Sampling
from engines.llama.chat import Step, token_count
from engines.llama.jobs import Speech, Weighing
from engines.llama.sampling import Dice
from engines.llama.worker import Job, Worker
from house.outcomes import Fault
from house.prompt import Prompt
from house.settings.models import ModelSettings


class LlamaEngine:
    weighs = True

    def __init__(self, worker: Worker, model: ModelSettings) -> None:
        self.context = min(model.context, worker.context)
        self._worker = worker
        self._weights = worker.weights
        self._model = model

    def count(self, text: str) -> int:
        return len(self._weights.plain(text))

    async def speak(self, prompt: Prompt, sampling: Sampling) -> Answer | Fault:
        steps = self._steps(prompt)
        if isinstance(steps, Fault):
            return steps
        dice = Dice(round(self._model.temperature + sampling.warmer, 2), sampling.presence_penalty)
        speech = Speech(steps, dice, room=self.context - token_count(steps))
        return await self._run(speech) or Answer(
            b"".join(map(self._weights.piece, speech.tokens)).decode(errors="replace"),
            self._provenance(asdict(dice)),
            token_count(steps),
            len(speech.tokens),
            speech.reused,
            speech.cut,
        )

    async def choose(self, prompt: Prompt, options: Sequence[str], field: str) -> Answer | Fault:
        steps = self._steps(prompt)
        if isinstance(steps, Fault):
            return steps
        gap = " " if prompt[-1].role == "assistant" else ""
        spellings = {
            tuple(self._weights.plain(gap + spelling) + self._weights.plain(".")): option
            for option in options
            for spelling in (option, option.capitalize())
        }
        weighing = Weighing(steps, spellings)
        if fault := await self._run(weighing):
            return fault
        odds = {option: weighing.odds[option] for option in options}
        choice = max(odds, key=odds.__getitem__)
        provenance = self._provenance("likeliest option")
        return Answer(
            choice, provenance, token_count(steps), 1, weighing.reused, choice=choice, odds=odds
        )

    async def close(self) -> None:
        await asyncio.to_thread(self._worker.close)

    def _steps(self, prompt: Prompt) -> list[Step] | Fault:
        try:
            steps = self._worker.chat.steps(prompt)
        except (jinja2.TemplateError, ValueError) as error:
            return Fault(f"the model's chat template refused the prompt ({error})")
        if token_count(steps) >= self.context:
            return Fault(f"the prompt does not fit a context of {self.context} tokens")
        return steps

    async def _run(self, job: Job) -> Fault | None:
        self._worker.submit(job)
        try:
            await asyncio.wrap_future(job.done)
        except Exception as error:
            return Fault(str(error) or type(error).__name__)
        return None

    def _provenance(self, sampling: object) -> dict[str, object]:
        return {
            "engine": f"llama-cpp-python {llama_cpp.__version__}",
            "model": self._weights.file.name,
            "sha256": self._weights.digest,
            "adapter": None,
            "sampling": sampling,
        }
