"""A model on a server, behind the engine protocol."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import tenacity

from ajar.engines.engine import LIKELIEST, Answer, Sampling, size
from ajar.engines.reasoning import spoken_part
from ajar.engines.servers.api import BadRequest, Reply, Request, ServerError, Unreachable, api_named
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

# Services that speak one API disagree on its fields, and name the one that they refuse.
_COMPLAINTS = {
    "max_tokens": "max_completion_tokens",
    "reasoning_effort": "reasoning|think",
    "temperature": "temperature",
    "presence_penalty": "presence.?penalty",
    "tool_choice": "tool_choice|forced tool",
}
_SAMPLING = ("temperature", "presence_penalty", "reasoning_effort")
# A small model picks far better from a long list once it has said in words what it is after.
_BEFORE: dict[str, dict[str, object]] = {
    "dial": {"i_want": {"type": "string"}, "channel": {"type": "string"}}
}


class ServerEngine:
    weighs = False

    def __init__(self, model: ModelSettings, key: str | None, clock: Clock) -> None:
        self.context, self._model, self._clock = model.context, model, clock
        name = model.name or "default"
        self._api = api_named(model.api)(model.base_url, name, key, model.timeout_seconds)
        self._down = False
        self._refused: set[str] = set()
        """Fields, and for `reasoning_effort` its values."""

    def count(self, text: str) -> int:
        return estimate_tokens(defused(text))

    async def speak(self, prompt: Prompt, sampling: Sampling) -> Answer | Fault:
        return await self._complete(prompt, self._plain(prompt), sampling)

    async def choose(self, prompt: Prompt, options: Sequence[str], field: str) -> Answer | Fault:
        properties = _BEFORE.get(field, {}) | {field: {"type": "string", "enum": list(options)}}
        schema = {
            "type": "object",
            "properties": properties,
            "required": list(properties),
            "additionalProperties": False,
        }
        request = self._plain(prompt) | self._api.shaped(field, schema)
        if isinstance(answer := await self._complete(prompt, request, LIKELIEST), Fault):
            return answer
        # Not every server keeps to the letter case of an enum, or leaves out a code fence.
        said = spoken_part(answer.raw).strip("`").removeprefix("json")
        with suppress(ValueError, TypeError, KeyError, RecursionError):
            said = str(json.loads(said)[field])
        spelt = {option.casefold(): option for option in options}
        return replace(answer, choice=spelt.get(" ".join(said.casefold().split())))

    async def step(self, conversation: Conversation) -> Step | Fault:
        request = self._api.with_tools(self._plain(conversation.opening), conversation)
        if conversation.answer_tokens:
            request["max_tokens"] = conversation.answer_tokens
        step = await self._complete(conversation.as_prompt(), request, Sampling())
        return step if isinstance(step, Fault) else conversation.stamped(step)

    async def close(self) -> None:
        await self._api.close()

    def _plain(self, prompt: Prompt) -> Request:
        return self._api.plain([(message.role, self._api.content(message)) for message in prompt])

    async def _complete(self, prompt: Prompt, request: Request, sampling: Sampling) -> Step | Fault:
        api, estimate = self._api, size(self, prompt)
        if estimate >= self.context:
            return Fault(f"the prompt does not fit a context of {self.context} tokens")
        settings = self._settings(sampling) if api.takes_sampling else {}
        most = {"max_tokens": min(self.context - estimate, ANSWER_TOKENS)}
        try:
            sent, reply = await self._ask_as_it_allows(most | settings | request)
        except ServerError as error:
            return Fault(str(error))
        if reply.ending == "filtered":
            return Fault(f"the safety classifier or content filter of {api.url} stopped the answer")
        provenance: dict[str, object] = {
            "engine": api.engine,
            "url": api.url,
            "model": self._model.name,
            "reported_model": reply.model and one_line(reply.model, 200),
            "sampling": {key: sent[key] for key in _SAMPLING if key in sent} or "the provider's",
        }
        if "tool_choice" in request.keys() - sent.keys():
            provenance["tool_choice"] = "refused by the server"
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
        warmth = round(min(max(self._model.temperature + sampling.warmer, 0), 2), 2)
        settings: Request = {"temperature": warmth, "reasoning_effort": "none"}
        if sampling.presence_penalty:
            settings["presence_penalty"] = sampling.presence_penalty
        return settings

    async def _ask_as_it_allows(self, request: Request) -> tuple[Request, Reply]:
        """Asks again without any field that the server refuses, and remembers which."""
        while True:
            sent = self._allowed(request)
            try:
                return sent, await self._ask(sent)
            except BadRequest as error:
                self._refused |= {
                    sent[field] if field == "reasoning_effort" else field
                    for field, words in _COMPLAINTS.items()
                    if field in sent and re.search(words, error.complaint, re.IGNORECASE)
                }
                if self._allowed(request) == sent:
                    raise

    def _allowed(self, request: Request) -> Request:
        sent = {field: value for field, value in request.items() if field not in self._refused}
        if "max_tokens" in self._refused:
            sent["max_completion_tokens"] = request["max_tokens"]
        efforts = [effort for effort in ("none", "low") if effort not in self._refused]
        if sent.pop("reasoning_effort", None) and efforts:
            sent["reasoning_effort"] = efforts[0]
        return sent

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
