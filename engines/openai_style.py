"""A model on any server that answers `POST /chat/completions`."""

import asyncio
import json
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import httpx
from pydantic import BaseModel, Field, ValidationError

from engines.engine import Answer, Sampling, size
from engines.remote import (
    ANSWER_TOKENS,
    Retries,
    Unreachable,
    defused,
    estimate_tokens,
    is_passing,
)
from house.clock import Clock
from house.outcomes import Fault
from house.prompt import Prompt
from house.settings.models import ModelSettings
from house.text import one_line

RESPONSE_BYTES = 4_000_000

_CURES = {
    401: " Check the key that key_env names.",
    403: " Check the key that key_env names.",
    404: " Check the model's url (it usually ends in /v1) and name.",
}


class _Message(BaseModel):
    content: str | None = None
    refusal: str | None = None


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
        self._url = str(model.url).rstrip("/")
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
        schema = {
            "type": "object",
            "properties": {field: {"type": "string", "enum": list(options)}},
            "required": [field],
            "additionalProperties": False,
        }
        shape = {"name": field, "strict": True, "schema": schema}
        answer = await self._complete(
            prompt, Sampling(), {"response_format": {"type": "json_schema", "json_schema": shape}}
        )
        if isinstance(answer, Fault):
            return answer
        try:
            choice = json.loads(answer.raw)[field]
        except (ValueError, TypeError, KeyError, RecursionError):
            return answer
        return replace(answer, choice=choice if choice in options else None)

    async def close(self) -> None:
        await self._client.aclose()

    async def _complete(
        self, prompt: Prompt, sampling: Sampling, extra: dict[str, object]
    ) -> Answer | Fault:
        prompt_tokens = size(self, prompt)
        if prompt_tokens >= self.context:
            return Fault(f"the prompt does not fit a context of {self.context} tokens")
        settings = {"temperature": round(min(self._model.temperature + sampling.warmer, 2), 2)}
        if sampling.presence_penalty:
            settings["presence_penalty"] = sampling.presence_penalty
        request = {
            "model": self._model.name or "default",
            "messages": [{"role": m.role, "content": defused(str(m))} for m in prompt],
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
        raw = choice.message.content or choice.message.refusal or ""
        provenance = {
            "engine": "openai-style",
            "url": self._url,
            "model": self._model.name,
            "reported_model": completion.model and one_line(completion.model, 200),
            "sampling": settings,
        }
        return Answer(
            raw,
            provenance,
            usage.prompt_tokens or prompt_tokens,
            usage.completion_tokens or estimate_tokens(raw),
            cut=choice.finish_reason == "length",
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
            # Not tried again: the server may still be working on it, and charging for it.
            return Fault(
                f"{self._url} gave no answer in {self._model.timeout_seconds:g} s. "
                "Check the server, or raise timeout_seconds."
            )
        except httpx.HTTPError as error:
            raise Unreachable(
                f"cannot reach {self._url} ({str(error) or type(error).__name__}). "
                "Start the server, or correct the url."
            ) from None
        if reply.is_success:
            return bytes(body)
        said = body.decode(errors="replace")
        said = one_line(said.replace(self._key, "[key]") if self._key else said, 200)
        cause = f"{self._url} answered HTTP {reply.status_code} ({said or 'no reason given'})."
        if is_passing(reply.status_code):
            raise Unreachable(f"{cause} See the server's log.", reply.headers.get("Retry-After"))
        return Fault(cause + _CURES.get(reply.status_code, ""))
