"""Any server that answers `POST /chat/completions`."""

import json
import re
from collections.abc import Mapping, Sequence
from functools import cached_property

import httpx
from pydantic import BaseModel, Field, JsonValue

from ajar.engines.reasoning import with_reasoning
from ajar.engines.servers.api import Api, Content, Ending, Reply, Request, ServerError, Tokens
from ajar.engines.servers.text import defused
from ajar.engines.tools import Conversation, Round, ToolCall, compact, is_object
from ajar.house.prompts.picture import Picture

RESPONSE_BYTES = 4_000_000
_ENDINGS: dict[str | None, Ending] = {"length": "cut", "content_filter": "filtered"}
_FAILED = ("error", "abort", "insufficient_system_resource", "network_error")
_SPOKEN = ("text", "output_text")
# Some services refuse a tool's result unless these come back with the call that it answers.
_REPLAYED = (
    "reasoning",
    "reasoning_content",
    "reasoning_details",
    "extra_content",
    "thought_signature",
)
_OPENAI_REASONERS = re.compile(r"o\d|gpt-[5-9]")


class _Function(BaseModel):
    name: str | None = None
    arguments: JsonValue = None
    """A string of JSON by the standard, but some servers send the object itself."""


class _ToolCall(BaseModel, extra="allow"):
    id: str | None = None
    function: _Function = _Function()

    def read(self, fallback_id: str) -> ToolCall:
        given = self.function.arguments or {}
        arguments = given if isinstance(given, str) else compact(given)
        return ToolCall(self.id or fallback_id, self.function.name or "", arguments)


class _Part(BaseModel):
    type: str = "text"
    text: str = ""
    thinking: "str | list[_Part]" = ""

    def __str__(self) -> str:
        return self.text + "".join(map(str, self.thinking))


class _Message(BaseModel, extra="allow"):
    content: str | list[_Part] | None = None
    refusal: str | None = None
    reasoning: str | None = None
    reasoning_content: str | None = None
    tool_calls: list[_ToolCall] | None = None

    def read(self) -> tuple[str, str]:
        """Its reasoning and its words."""
        content = self.content or self.refusal or ""
        parts = [_Part(text=content)] if isinstance(content, str) else content
        thought = "".join(str(part) for part in parts if part.type not in _SPOKEN)
        words = "".join(part.text for part in parts if part.type in _SPOKEN)
        return self.reasoning_content or self.reasoning or thought, words


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: Tokens = None
    completion_tokens: Tokens = None


class _Failure(BaseModel):
    """Some services send these with HTTP 200, for the whole request or for a choice."""

    error: JsonValue = None
    finish_reason: str | None = None
    choices: "list[_Failure] | None" = None

    def __str__(self) -> str:
        own = self.finish_reason if self.finish_reason in _FAILED else ""
        return compact(self.error) if self.error else own or "".join(map(str, self.choices or []))


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    model: str | None = None
    usage: _Usage | None = None


class API(Api):
    engine = "openai-style"

    @cached_property
    def _client(self) -> httpx.AsyncClient:
        headers = {"Authorization": f"Bearer {self._key}"} if self._key else {}
        return httpx.AsyncClient(headers=headers, timeout=httpx.Timeout(None, connect=10))

    def shown(self, picture: Picture) -> Request:
        url = f"data:{picture.media_type};base64,{picture.base64}"
        return {"type": "image_url", "image_url": {"url": url}}

    def plain(self, messages: Sequence[tuple[str, Content]]) -> Request:
        return {"messages": [{"role": role, "content": text} for role, text in messages]}

    def shaped(self, field: str, schema: Mapping[str, object]) -> Request:
        shape = {"name": field, "strict": True, "schema": schema}
        return {"response_format": {"type": "json_schema", "json_schema": shape}}

    def with_tools(self, request: Request, conversation: Conversation) -> Request:
        rounds = [message for done in conversation.rounds for message in _replayed(done)]
        return {
            "messages": request["messages"] + rounds,
            "tools": [{"type": "function", "function": t.described()} for t in conversation.tools],
            "tool_choice": "required" if conversation.forced else "auto",
        }

    async def close(self) -> None:
        await self._client.aclose()

    async def _send(self, request: Request) -> Reply:
        named = {"model": self.name} if self.name else {}
        request = named | request
        if _OPENAI_REASONERS.match(self.name or "") and "max_tokens" in request:
            request["max_completion_tokens"] = request.pop("max_tokens")
        body = await self._post(request)
        if failure := str(_Failure.model_validate_json(body)):
            raise self._broke_off(failure)
        completion = _Completion.model_validate_json(body)
        choice, usage = completion.choices[0], completion.usage or _Usage()
        message, position = choice.message, len(request["messages"])
        reasoning, text = message.read()
        asked = (message.tool_calls or []) if "tools" in request else []
        return Reply(
            text,
            message.model_dump_json(exclude_unset=True)
            if asked
            else with_reasoning(reasoning, text),
            _ENDINGS.get(choice.finish_reason, "refused" if message.refusal else "finished"),
            completion.model,
            usage.prompt_tokens,
            usage.completion_tokens,
            tuple(call.read(f"call_{position}_{n}") for n, call in enumerate(asked)),
        )

    async def _post(self, request: Request) -> bytearray:
        body, url = bytearray(), f"{self.url}/chat/completions"
        try:
            async with self._client.stream("POST", url, json=request) as reply:
                async for chunk in reply.aiter_bytes():
                    body += chunk
                    if len(body) > RESPONSE_BYTES:
                        raise ServerError(f"{self.url} sent more than {RESPONSE_BYTES:,} bytes.")
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise self._unreachable(error) from None
        if not reply.is_success:
            said, wait = body.decode(errors="replace"), reply.headers.get("Retry-After")
            raise self._rejected(reply.status_code, said, wait)
        return body


def _kept(given: Request) -> Request:
    return {field: given[field] for field in _REPLAYED if given.get(field) is not None}


def _replayed(done: Round) -> list[dict[str, object]]:
    given = json.loads(done.step.raw)
    # Servers parse earlier arguments again, and refuse a whole request over a broken one.
    calls = [
        {
            "id": call.id,
            "type": "function",
            "function": {
                "name": defused(call.name),
                "arguments": defused(call.arguments) if is_object(call.arguments) else "{}",
            },
            **_kept(as_given),
        }
        for call, as_given in zip(done.step.calls, given["tool_calls"], strict=True)
    ]
    results: list[dict[str, object]] = [
        {"role": "tool", "tool_call_id": call.id, "content": defused(str(result))}
        for call, result in done.answered()
    ]
    return [
        {
            "role": "assistant",
            "content": defused(done.step.text),
            "tool_calls": calls,
            **_kept(given),
        },
        *results,
    ]
