"""A model on any server that answers `POST /chat/completions`."""

import asyncio
from collections.abc import Sequence
from functools import partial

import httpx
from pydantic import BaseModel, Field, JsonValue, ValidationError

from ajar.engines.engine import Answer, Sampling, size
from ajar.engines.remote import (
    ANSWER_TOKENS,
    Retries,
    Unreachable,
    chosen,
    defused,
    estimate_tokens,
    one_of,
    rejected,
    timed_out,
    unreachable,
)
from ajar.engines.tools import Conversation, Round, Step, ToolCall, compact, is_object
from ajar.house.audit.outcomes import Fault
from ajar.house.clock import Clock
from ajar.house.prompts.prompt import Prompt
from ajar.house.settings.models import ModelSettings
from ajar.house.text import one_line

RESPONSE_BYTES = 4_000_000


class _Function(BaseModel):
    name: str | None = None
    arguments: JsonValue = None
    """A string of JSON by the standard, but some servers send the object itself."""


class _ToolCall(BaseModel):
    id: str | None = None
    function: _Function = _Function()

    def read(self, fallback_id: str) -> ToolCall:
        given = self.function.arguments or {}
        arguments = given if isinstance(given, str) else compact(given)
        return ToolCall(self.id or fallback_id, self.function.name or "", arguments)


class _Message(BaseModel):
    content: str | None = None
    refusal: str | None = None
    tool_calls: list[_ToolCall] | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: int | None = Field(None, ge=0)
    completion_tokens: int | None = Field(None, ge=0)


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    model: str | None = None
    usage: _Usage | None = None


class OpenAIStyleEngine:
    weighs = False

    def __init__(self, model: ModelSettings, key: str | None, clock: Clock) -> None:
        self.context = model.context
        self._model = model
        self._key = key
        self._url = model.base_url
        self._retries = Retries(clock)
        self._client = httpx.AsyncClient(
            headers={"Authorization": f"Bearer {key}"} if key else {},
            timeout=httpx.Timeout(None, connect=10),
        )

    def count(self, text: str) -> int:
        return estimate_tokens(defused(text))

    async def speak(self, prompt: Prompt, sampling: Sampling) -> Answer | Fault:
        return await self._complete(prompt, sampling, {})

    async def choose(self, prompt: Prompt, options: Sequence[str], field: str) -> Answer | Fault:
        shape = {"name": field, "strict": True, "schema": one_of(options, field)}
        answer = await self._complete(
            prompt, Sampling(), {"response_format": {"type": "json_schema", "json_schema": shape}}
        )
        return chosen(answer, options, field)

    async def step(self, conversation: Conversation) -> Step | Fault:
        rounds = [message for done in conversation.rounds for message in _replayed(done)]
        extra: dict[str, object] = {
            "messages": [*_messages(conversation.opening), *rounds],
            "tools": [{"type": "function", "function": t.described()} for t in conversation.tools],
            "tool_choice": "required" if conversation.forced else "auto",
        }
        if conversation.answer_tokens:
            extra["max_tokens"] = conversation.answer_tokens
        step = await self._complete(conversation.as_prompt(), Sampling(), extra)
        return step if isinstance(step, Fault) else conversation.stamped(step)

    async def close(self) -> None:
        await self._client.aclose()

    async def _complete(
        self, prompt: Prompt, sampling: Sampling, extra: dict[str, object]
    ) -> Step | Fault:
        prompt_tokens = size(self, prompt)
        if prompt_tokens >= self.context:
            return Fault(f"the prompt does not fit a context of {self.context} tokens")
        warmth = min(max(self._model.temperature + sampling.warmer, 0), 2)
        settings = {"temperature": round(warmth, 2)}
        if sampling.presence_penalty:
            settings["presence_penalty"] = sampling.presence_penalty
        request = {
            "model": self._model.name or "default",
            "messages": _messages(prompt),
            "max_tokens": min(self.context - prompt_tokens, ANSWER_TOKENS),
            **settings,
            **extra,
        }
        try:
            body = await self._retries.run(partial(self._post, request))
            completion = body if isinstance(body, Fault) else _Completion.model_validate_json(body)
        except Unreachable as error:
            return Fault(str(error))
        except ValidationError:
            return Fault(f"{self._url} did not answer with a chat completion. Check the url.")
        if isinstance(completion, Fault):
            return completion
        choice, usage = completion.choices[0], completion.usage or _Usage()
        if choice.finish_reason == "content_filter":
            return Fault(f"the content filter of {self._url} stopped the answer")
        message = choice.message
        text = message.content or message.refusal or ""
        asked = (message.tool_calls or []) if "tools" in request else []
        raw = message.model_dump_json(exclude_unset=True) if asked else text
        provenance = {
            "engine": "openai-style",
            "url": self._url,
            "model": self._model.name,
            "reported_model": completion.model and one_line(completion.model, 200),
            "sampling": settings,
        }
        return Step(
            raw,
            provenance,
            usage.prompt_tokens or prompt_tokens,
            usage.completion_tokens or estimate_tokens(raw),
            cut=choice.finish_reason == "length",
            text=text,
            calls=tuple(call.read(f"call_{len(prompt)}_{n}") for n, call in enumerate(asked)),
        )

    async def _post(self, request: dict[str, object]) -> bytes | Fault:
        body = bytearray()
        try:
            async with (
                asyncio.timeout(self._model.timeout_seconds),
                self._client.stream("POST", f"{self._url}/chat/completions", json=request) as reply,
            ):
                async for chunk in reply.aiter_bytes():
                    body += chunk
                    if len(body) > RESPONSE_BYTES:
                        return Fault(f"{self._url} sent more than {RESPONSE_BYTES:,} bytes")
        except TimeoutError:
            return timed_out(self._url, self._model.timeout_seconds)
        except httpx.HTTPError as error:
            raise unreachable(self._url, error) from None
        if reply.is_success:
            return bytes(body)
        said, wait = body.decode(errors="replace"), reply.headers.get("Retry-After")
        return rejected(self._url, reply.status_code, said, self._key, wait)


def _messages(prompt: Prompt) -> list[dict[str, object]]:
    return [{"role": message.role, "content": defused(str(message))} for message in prompt]


def _replayed(done: Round) -> list[dict[str, object]]:
    # Servers parse earlier arguments again, and refuse a whole request over a broken one.
    calls = [
        {
            "id": call.id,
            "type": "function",
            "function": {
                "name": defused(call.name),
                "arguments": defused(call.arguments) if is_object(call.arguments) else "{}",
            },
        }
        for call in done.step.calls
    ]
    results: list[dict[str, object]] = [
        {"role": "tool", "tool_call_id": call.id, "content": defused(str(result))}
        for call, result in done.answered()
    ]
    return [
        {"role": "assistant", "content": defused(done.step.text), "tool_calls": calls},
        *results,
    ]
