"""A model on a server, behind the engine protocol."""

import json
from collections.abc import Sequence
from dataclasses import replace

import tenacity

from ajar.engines.engine import Answer, Sampling, size
from ajar.engines.servers.api import Reply, Request, ServerError, Unreachable, api_named
from ajar.engines.servers.text import defused, estimate_tokens
from ajar.engines.tools import Conversation, Step
from ajar.house.audit.outcomes import Fault
from ajar.house.clock import Clock
from ajar.house.prompts.prompt import Prompt
from ajar.house.settings.models import ModelSettings
from ajar.house.text import one_line

ANSWER_TOKENS = 4096
ATTEMPTS = 3
LONGEST_WAIT = 30.0


class ServerEngine:
    weighs = False

    def __init__(self, model: ModelSettings, key: str | None, clock: Clock) -> None:
        self.context, self._model, self._clock = model.context, model, clock
        name = model.name or "default"
        self._api = api_named(model.api)(model.base_url, name, key, model.timeout_seconds)
        self._down = False

    def count(self, text: str) -> int:
        return estimate_tokens(defused(text))

    async def speak(self, prompt: Prompt, sampling: Sampling) -> Answer | Fault:
        return await self._complete(prompt, self._plain(prompt), sampling)

    async def choose(self, prompt: Prompt, options: Sequence[str], field: str) -> Answer | Fault:
        schema = {
            "type": "object",
            "properties": {field: {"type": "string", "enum": list(options)}},
            "required": [field],
            "additionalProperties": False,
        }
        request = self._plain(prompt) | self._api.shaped(field, schema)
        if isinstance(answer := await self._complete(prompt, request, Sampling()), Fault):
            return answer
        try:
            choice = json.loads(answer.raw)[field]
        except (ValueError, TypeError, KeyError, RecursionError):
            return answer
        return replace(answer, choice=choice if choice in options else None)

    async def step(self, conversation: Conversation) -> Step | Fault:
        request = self._api.with_tools(self._plain(conversation.opening), conversation)
        if conversation.answer_tokens:
            request["max_tokens"] = conversation.answer_tokens
        step = await self._complete(conversation.as_prompt(), request, Sampling())
        return step if isinstance(step, Fault) else conversation.stamped(step)

    async def close(self) -> None:
        await self._api.close()

    def _plain(self, prompt: Prompt) -> Request:
        return self._api.plain([(message.role, defused(str(message))) for message in prompt])

    async def _complete(self, prompt: Prompt, request: Request, sampling: Sampling) -> Step | Fault:
        api, estimate = self._api, size(self, prompt)
        if estimate >= self.context:
            return Fault(f"the prompt does not fit a context of {self.context} tokens")
        settings = self._settings(sampling) if api.takes_sampling else {}
        most = {"max_tokens": min(self.context - estimate, ANSWER_TOKENS)}
        try:
            reply = await self._ask(most | settings | request)
        except ServerError as error:
            return Fault(str(error))
        if reply.ending == "filtered":
            return Fault(f"the safety classifier or content filter of {api.url} stopped the answer")
        provenance = {
            "engine": api.engine,
            "url": api.url,
            "model": self._model.name,
            "reported_model": reply.model and one_line(reply.model, 200),
            "sampling": settings or "the provider's",
        }
        return Step(
            reply.raw,
            provenance,
            reply.prompt_tokens or estimate,
            reply.output_tokens or estimate_tokens(reply.raw),
            reply.reused_tokens,
            cut=reply.ending == "cut",
            text=reply.text,
            calls=reply.calls,
            billed_tokens=reply.billed_tokens,
        )

    def _settings(self, sampling: Sampling) -> Request:
        settings = {"temperature": round(min(self._model.temperature + sampling.warmer, 2), 2)}
        if sampling.presence_penalty:
            settings["presence_penalty"] = sampling.presence_penalty
        return settings

    async def _ask(self, request: Request) -> Reply:
        """Tries a few times, but only once while the server is known to be down."""
        retrying = tenacity.AsyncRetrying(
            retry=tenacity.retry_if_exception_type(Unreachable),
            stop=tenacity.stop_after_attempt(1 if self._down else ATTEMPTS),
            wait=_pause,
            sleep=self._clock.wait,
            reraise=True,
        )
        try:
            reply: Reply = await retrying(self._api.ask, request)
        except ServerError as error:
            self._down = isinstance(error, Unreachable)
            raise
        self._down = False
        return reply


def _pause(state: tenacity.RetryCallState) -> float:
    error = state.outcome and state.outcome.exception()
    asked = error.wait if isinstance(error, Unreachable) else 0.0
    return min(max(asked, 0.5 * state.attempt_number**2), LONGEST_WAIT)
