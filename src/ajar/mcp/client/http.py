"""A server at an address, through the SDK's streamable HTTP, with a bound on each answer."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import httpx2
from mcp.client.streamable_http import streamable_http_client

from ajar.mcp.client.limits import MESSAGE_BYTES, Allowance, Fail, too_long
from ajar.mcp.launch import Down


class _Body(httpx2.AsyncByteStream):
    def __init__(self, response: httpx2.Response, allowance: Allowance, fail: Fail) -> None:
        self._stream: Any = response.stream
        self._allowance, self._fail = allowance, fail
        # The SDK bounds each event of a stream, which may stay open for days.
        self._whole = "event-stream" not in response.headers.get("content-type", "")

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        try:
            async for chunk in self._stream:
                self._allowance.spend(len(chunk), 0 if self._whole else chunk.count(b"\n") // 3)
                if self._whole and (size := size + len(chunk)) > MESSAGE_BYTES:
                    raise too_long()
                yield chunk
        except Down as down:
            self._fail(down)
            raise

    async def aclose(self) -> None:
        await self._stream.aclose()


@asynccontextmanager
async def over_http(url: str, key: str | None, fail: Fail) -> AsyncIterator[Any]:
    allowance = Allowance()

    async def bound(response: httpx2.Response) -> None:
        response.stream = _Body(response, allowance, fail)
        if response.headers.pop("content-encoding", "identity") != "identity":
            fail(Down("It compressed an answer, which it was asked not to do."))
        elif response.request.method == "POST" and response.status_code in (401, 403):
            cure = "Check its key." if key else "If it needs a key, name that in key_env."
            fail(Down(f"It refused the house (HTTP {response.status_code}).", cure))

    headers = {"Accept-Encoding": "identity"} | ({"Authorization": f"Bearer {key}"} if key else {})
    async with (
        httpx2.AsyncClient(headers=headers, timeout=None, event_hooks={"response": [bound]}) as web,
        streamable_http_client(url, http_client=web, max_sse_event_size=MESSAGE_BYTES) as streams,
    ):
        yield streams
