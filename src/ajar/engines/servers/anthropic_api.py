"""Anthropic's Messages API, through its SDK."""

import json
from collections.abc import Mapping, Sequence
from functools import cached_property

import anthropic
from pydantic import BaseModel, ConfigDict, JsonValue

from ajar.engines.reasoning import with_reasoning
from ajar.engines.servers.api import Api, Content, Ending, Reply, Request, Tokens
from ajar.engines.servers.text import defused
from ajar.engines.tools import Conversation, Round, ToolCall, compact
from ajar.house.prompts.picture import Picture

# Only the one-hour cache outlives a half-hour sleep.
_CACHED = {"type": "ephemeral", "ttl": "1h"}
# What a token costs to put in that cache and to read from it, as shares of the input price.
CACHE_WRITE, CACHE_READ = 2.0, 0.1
_ENDINGS: dict[str | None, Ending] = {
    "max_tokens": "cut",
    "model_context_window_exceeded": "cut",
    "pause_turn": "cut",
    "refusal": "filtered",  # by a classifier
}


class _Block(BaseModel):
    # Thinking blocks must go back unchanged with the results of the tools that they led to.
    model_config = ConfigDict(extra="allow")

    type: str
    text: str = ""
    thinking: str = ""
    id: str = ""
    name: str = ""
    input: JsonValue = None


class _Usage(BaseModel):
    input_tokens: Tokens = None
    output_tokens: Tokens = None
    cache_creation_input_tokens: Tokens = None
    cache_read_input_tokens: Tokens = None


class _Message(BaseModel):
    content: list[_Block]
    model: str | None = None
    stop_reason: str | None = None
    usage: _Usage | None = None


class API(Api):
    engine = f"anthropic {anthropic.__version__}"
    takes_sampling = False

    @cached_property
    def _client(self) -> anthropic.AsyncAnthropic:
        # With the address and key given, the SDK looks for neither in the environment.
        return anthropic.AsyncAnthropic(
            api_key=self._key,
            base_url=self.url,
            max_retries=0,
            timeout=None,
            open_telemetry=False,
            http_client=anthropic.DefaultAsyncHttpxClient(follow_redirects=False),
        )

    def shown(self, picture: Picture) -> Request:
        source = {"type": "base64", "media_type": picture.media_type, "data": picture.base64}
        return {"type": "image", "source": source}

    def plain(self, messages: Sequence[tuple[str, Content]]) -> Request:
        return {
            "system": [{"type": "text", "text": t} for role, t in messages if role == "system"],
            "messages": [{"role": role, "content": t} for role, t in messages if role != "system"],
        }

    def shaped(self, field: str, schema: Mapping[str, object]) -> Request:
        return {"output_config": {"format": {"type": "json_schema", "schema": schema}}}

    def with_tools(self, request: Request, conversation: Conversation) -> Request:
        request["system"][-1]["cache_control"] = _CACHED
        request["messages"] += [m for done in conversation.rounds for m in _replayed(done)]
        request["tools"] = [
            {"name": tool.name, "description": tool.description, "input_schema": tool.parameters}
            for tool in conversation.tools
        ]
        request["tool_choice"] = {"type": "any" if conversation.forced else "auto"}
        return request

    async def close(self) -> None:
        await self._client.close()

    async def _send(self, request: Request) -> Reply:
        create = self._client.messages.with_raw_response.create
        try:
            response = await create(model=str(self.name), **request)
        except anthropic.APIStatusError as error:
            said, wait = error.response.text, error.response.headers.get("Retry-After")
            raise self._rejected(error.status_code, said, wait) from None
        except anthropic.APIConnectionError as error:
            raise self._unreachable(error.__cause__ or error) from None
        message = _Message.model_validate_json(response.http_response.content)
        if message.stop_reason == "schema_enforcement_failed":
            raise self._broke_off(message.stop_reason)
        blocks, usage = message.content, message.usage or _Usage()
        text = "".join(block.text for block in blocks if block.type == "text")
        whole = with_reasoning("".join(block.thinking for block in blocks), text)
        asked = [block for block in blocks if block.type == "tool_use" and "tools" in request]
        stored, reused = usage.cache_creation_input_tokens or 0, usage.cache_read_input_tokens or 0
        fresh = usage.input_tokens
        return Reply(
            text,
            compact([block.model_dump(exclude_unset=True) for block in blocks]) if asked else whole,
            _ENDINGS.get(message.stop_reason, "finished"),
            message.model,
            None if fresh is None else fresh + stored + reused,
            usage.output_tokens,
            tuple(ToolCall(block.id, block.name, compact(block.input or {})) for block in asked),
            reused,
            None if fresh is None else fresh + CACHE_WRITE * stored + CACHE_READ * reused,
        )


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
