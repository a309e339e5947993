"""A model behind Anthropic's Messages API, through its SDK."""

import asyncio
import json
from collections.abc import Sequence
from functools import partial
from typing import Annotated, Any

import anthropic
from pydantic import BaseModel, ConfigDict, Field, JsonValue, ValidationError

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
from ajar.engines.tools import Conversation, Round, Step, ToolCall, compact
from ajar.house.audit.outcomes import Fault
from ajar.house.clock import Clock
from ajar.house.prompts.prompt import Prompt
from ajar.house.settings.models import ModelSettings
from ajar.house.text import one_line

# Only the one-hour cache outlives a half-hour sleep.
_CACHED = {"type": "ephemeral", "ttl": "1h"}
# What a token costs to put in that cache and to read from it, as shares of the input price.
CACHE_WRITE, CACHE_READ = 2.0, 0.1
_CUT = ("max_tokens", "model_context_window_exceeded", "pause_turn")

_Tokens = Annotated[int | None, Field(ge=0, lt=2**32)]


class _Block(BaseModel):
    # Thinking blocks must go back unchanged with the results of the tools that they led to.
    model_config = ConfigDict(extra="allow")

    type: str
    text: str = ""
    id: str = ""
    name: str = ""
    input: JsonValue = None


class _Usage(BaseModel):
    input_tokens: _Tokens = None
    output_tokens: _Tokens = None
    cache_creation_input_tokens: _Tokens = None
    cache_read_input_tokens: _Tokens = None


class _Message(BaseModel):
    content: list[_Block]
    model: str | None = None
    stop_reason: str | None = None
    usage: _Usage | None = None


class AnthropicEngine:
    weighs = False

    def __init__(self, model: ModelSettings, key: str, clock: Clock) -> None:
        self.context = model.context
        self._model = model
        self._key = key
        self._url = model.base_url
        self._retries = Retries(clock)
        # With the address and key given, the SDK looks for neither in the environment.
        self._client = anthropic.AsyncAnthropic(
            api_key=key,
            base_url=self._url,
            max_retries=0,
            timeout=None,
            open_telemetry=False,
            http_client=anthropic.DefaultAsyncHttpxClient(follow_redirects=False),
        )

    def count(self, text: str) -> int:
        return estimate_tokens(defused(text))

    async def speak(self, prompt: Prompt, sampling: Sampling) -> Answer | Fault:
        """The API has no sampling settings, so `sampling` changes nothing."""
        return await self._complete(prompt, _laid_out(prompt))

    async def choose(self, prompt: Prompt, options: Sequence[str], field: str) -> Answer | Fault:
        shape = {"format": {"type": "json_schema", "schema": one_of(options, field)}}
        answer = await self._complete(prompt, _laid_out(prompt) | {"output_config": shape})
        return chosen(answer, options, field)

    async def step(self, conversation: Conversation) -> Step | Fault:
        request = _laid_out(conversation.opening)
        request["system"][-1]["cache_control"] = _CACHED
        request["messages"] += [m for done in conversation.rounds for m in _replayed(done)]
        request["tools"] = [
            {"name": tool.name, "description": tool.description, "input_schema": tool.parameters}
            for tool in conversation.tools
        ]
        request["tool_choice"] = {"type": "any" if conversation.forced else "auto"}
        if conversation.answer_tokens:
            request["max_tokens"] = conversation.answer_tokens
        step = await self._complete(conversation.as_prompt(), request)
        return step if isinstance(step, Fault) else conversation.stamped(step)

    async def close(self) -> None:
        await self._client.close()

    async def _complete(self, prompt: Prompt, request: dict[str, Any]) -> Step | Fault:
        estimate = size(self, prompt)
        if estimate >= self.context:
            return Fault(f"the prompt does not fit a context of {self.context} tokens")
        request = {"max_tokens": min(self.context - estimate, ANSWER_TOKENS)} | request
        try:
            body = await self._retries.run(partial(self._post, request))
            if isinstance(body, Fault):
                return body
            message = _Message.model_validate_json(body)
        except Unreachable as error:
            return Fault(str(error))
        except ValidationError:
            return Fault(f"{self._url} did not answer with a message. Check the url.")
        if message.stop_reason == "refusal":
            # A classifier's stop is not her no.
            return Fault(f"the safety classifier of {self._url} stopped the answer")
        return self._read(message, estimate, with_tools="tools" in request)

    def _read(self, message: _Message, estimate: int, *, with_tools: bool) -> Step:
        text = "".join(block.text for block in message.content if block.type == "text")
        calls = tuple(
            ToolCall(block.id, block.name, compact(block.input or {}))
            for block in message.content
            if block.type == "tool_use" and with_tools
        )
        raw = (
            compact([b.model_dump(exclude_unset=True) for b in message.content]) if calls else text
        )
        provenance = {
            "engine": f"anthropic {anthropic.__version__}",
            "url": self._url,
            "model": self._model.name,
            "reported_model": message.model and one_line(message.model, 200),
            "sampling": "the provider's",
        }
        usage = message.usage or _Usage()
        fresh = estimate if usage.input_tokens is None else usage.input_tokens
        stored, reused = usage.cache_creation_input_tokens or 0, usage.cache_read_input_tokens or 0
        return Step(
            raw,
            provenance,
            fresh + stored + reused,
            usage.output_tokens or estimate_tokens(raw),
            reused,
            cut=message.stop_reason in _CUT,
            text=text,
            calls=calls,
            billed_tokens=fresh + CACHE_WRITE * stored + CACHE_READ * reused,
        )

    async def _post(self, request: dict[str, Any]) -> bytes | Fault:
        create = self._client.messages.with_raw_response.create
        try:
            async with asyncio.timeout(self._model.timeout_seconds):
                response = await create(model=str(self._model.name), **request)
        except TimeoutError:
            return timed_out(self._url, self._model.timeout_seconds)
        except anthropic.APIStatusError as error:
            reply = error.response
            wait = reply.headers.get("Retry-After")
            return rejected(self._url, reply.status_code, reply.text, self._key, wait)
        except anthropic.APIConnectionError as error:
            raise unreachable(self._url, error.__cause__ or error) from None
        return bytes(response.http_response.content)


def _laid_out(prompt: Prompt) -> dict[str, Any]:
    texts = [(message.role, defused(str(message))) for message in prompt]
    return {
        "system": [{"type": "text", "text": text} for role, text in texts if role == "system"],
        "messages": [{"role": role, "content": text} for role, text in texts if role != "system"],
    }


def _replayed(done: Round) -> list[dict[str, object]]:
    # The API refuses the blank text blocks that it sometimes sends.
    said = [
        b for b in json.loads(done.step.raw) if b["type"] != "text" or b.get("text", "").strip()
    ]
    results = [
        {
            "type": "tool_result",
            "tool_use_id": call.id,
            "content": defused(str(result)),
            "is_error": result.failed,
        }
        for call, result in done.answered()
    ]
    return [{"role": "assistant", "content": said}, {"role": "user", "content": results}]
