"""The cloud APIs that Reach speaks. Each makes one request: no retry, redirect or fallback."""

import asyncio
import importlib
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Annotated

import httpx
from pydantic import AliasChoices, BaseModel, Field, ValidationError

from ajar.house.text import one_line
from ajar.reach.core.card import Destination
from ajar.reach.core.handoff import Failed, Reply, TimedOut, Usage
from ajar.reach.core.policy import Declaration, Power
from ajar.reach.core.prompt import Prompt

_Tokens = Annotated[int, Field(ge=0, lt=2**32)]


class _Usage(BaseModel):
    input_tokens: _Tokens | None = Field(
        None, validation_alias=AliasChoices("input_tokens", "prompt_tokens")
    )
    output_tokens: _Tokens | None = Field(
        None, validation_alias=AliasChoices("output_tokens", "completion_tokens")
    )


class _Answer(BaseModel):
    model: str | None = None
    usage: _Usage | None = None

    @property
    def counted(self) -> Usage | None:
        match self.usage:
            case _Usage(input_tokens=int(read), output_tokens=int(written)):
                return Usage(read, written)
        return None


class _Block(BaseModel):
    type: str
    text: str = ""


class _AnthropicMessage(_Answer):
    content: list[_Block]
    stop_reason: str | None = None


class _Said(BaseModel):
    content: str | None = None
    refusal: str | None = None


class _Choice(BaseModel):
    message: _Said
    finish_reason: str | None = None


class _Completion(_Answer):
    choices: list[_Choice] = Field(min_length=1)


class Anthropic:
    declares = Declaration("Anthropic's Messages API", (Power.GENERATE,))

    async def generate(
        self, to: Destination, prompt: Prompt, max_tokens: int, key: str | None
    ) -> Reply:
        # It takes seconds to import. A preview has no use for it, and Discord's loop cannot wait.
        await asyncio.to_thread(importlib.import_module, "anthropic")
        import anthropic

        assert to.name is not None and key is not None  # the settings require both
        # With the address and key given, the SDK looks for neither in the environment.
        client = anthropic.AsyncAnthropic(
            api_key=key,
            base_url=to.url,
            max_retries=0,
            timeout=None,
            open_telemetry=False,
            http_client=anthropic.DefaultAsyncHttpxClient(follow_redirects=False),
        )
        async with client, _one_request(to):
            try:
                response = await client.messages.with_raw_response.create(
                    model=to.name,
                    max_tokens=max_tokens,
                    system=prompt.system,
                    messages=[{"role": "user", "content": prompt.user}],
                )
            except anthropic.APIStatusError as error:
                raise _rejected(to, error.status_code, error.response.text, key) from None
            except anthropic.APIConnectionError as error:
                raise _unreachable(to, error.__cause__ or error) from None
            message = _AnthropicMessage.model_validate_json(response.http_response.content)
        text = "".join(block.text for block in message.content if block.type == "text")
        if message.stop_reason == "refusal":
            return Reply(text, "refused", message.model, message.counted)
        cut = message.stop_reason in ("max_tokens", "model_context_window_exceeded", "pause_turn")
        return Reply(text, "cut" if cut else "finished", message.model, message.counted)


class OpenAIStyle:
    declares = Declaration("OpenAI-style chat completions", (Power.GENERATE,))

    async def generate(
        self, to: Destination, prompt: Prompt, max_tokens: int, key: str | None
    ) -> Reply:
        messages = [
            {"role": "system", "content": prompt.system},
            {"role": "user", "content": prompt.user},
        ]
        named = {} if to.name is None else {"model": to.name}
        client = httpx.AsyncClient(follow_redirects=False, timeout=None)
        async with client, _one_request(to):
            try:
                response = await client.post(
                    f"{to.url}/chat/completions",
                    headers={} if key is None else {"Authorization": f"Bearer {key}"},
                    json={**named, "messages": messages, "max_tokens": max_tokens},
                )
            except (httpx.HTTPError, httpx.InvalidURL) as error:
                raise _unreachable(to, error) from None
            if not response.is_success:
                raise _rejected(to, response.status_code, response.text, key)
            completion = _Completion.model_validate_json(response.content)
        choice = completion.choices[0]
        text = choice.message.refusal or choice.message.content or ""
        if choice.message.refusal or choice.finish_reason == "content_filter":
            return Reply(text, "refused", completion.model, completion.counted)
        cut = choice.finish_reason == "length"
        return Reply(text, "cut" if cut else "finished", completion.model, completion.counted)


@asynccontextmanager
async def _one_request(to: Destination) -> AsyncIterator[None]:
    """Bounds the whole exchange. A client's own timeout starts again with every byte."""
    try:
        async with asyncio.timeout(to.timeout_seconds):
            yield
    except TimeoutError:
        raise TimedOut(
            f"{to.url} gave no answer in {to.timeout_seconds:g} s. It was not asked again."
        ) from None
    except ValidationError:
        raise Failed(
            f"What {to.url} sent back is not a model's answer. Check the model's url and api."
        ) from None


def _rejected(to: Destination, status: int, body: str, key: str | None) -> Failed:
    if 300 <= status < 400:
        return Failed(f"{to.url} answered with a redirect ({status}), which was not followed.")
    said = one_line(body.replace(key, "[key]") if key else body, 200)
    return Failed(f"{to.url} answered {status} and was not asked again. {said}".rstrip())


def _unreachable(to: Destination, cause: BaseException) -> Failed:
    said = one_line(str(cause), 200) or type(cause).__name__
    return Failed(f"The connection to {to.url} failed and was not tried again: {said}")
