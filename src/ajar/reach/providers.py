"""The cloud APIs that Reach speaks. Each makes one request: no retry, redirect or fallback."""

import asyncio
from dataclasses import dataclass

from ajar.engines.servers import api
from ajar.reach.core.card import Destination
from ajar.reach.core.handoff import Failed, Reply, TimedOut, Usage
from ajar.reach.core.policy import Declaration, Power
from ajar.reach.core.prompt import Prompt


@dataclass(frozen=True)
class Provider:
    declares: Declaration

    async def generate(
        self, to: Destination, prompt: Prompt, max_tokens: int, key: str | None
    ) -> Reply:
        kind = await asyncio.to_thread(api.api_named, to.api)  # Discord's loop cannot wait
        server = kind(to.url, to.name, key, to.timeout_seconds)
        request = server.plain([("system", prompt.system), ("user", prompt.user)])
        try:
            reply = await server.ask(request | {"max_tokens": max_tokens})
        except api.ServerError as error:
            failure = TimedOut if isinstance(error, api.TimedOut) else Failed
            raise failure(f"{error} It was not asked again.") from None
        finally:
            await server.close()
        read, written = reply.prompt_tokens, reply.output_tokens
        usage = None if read is None or written is None else Usage(read, written)
        ending = "refused" if reply.ending == "filtered" else reply.ending
        return Reply(reply.text, ending, reply.model, usage)


PROVIDERS = {
    "anthropic": Provider(Declaration("Anthropic's Messages API", (Power.GENERATE,))),
    "openai": Provider(Declaration("OpenAI-style chat completions", (Power.GENERATE,))),
}
