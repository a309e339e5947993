"""A server as a child process. The SDK's own transport would keep a line of any length."""

import asyncio
import os
import signal
import time
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import anyio
from mcp import types
from mcp.client.stdio import get_default_environment
from mcp.shared.message import SessionMessage

from ajar.mcp.client.limits import MESSAGE_BYTES, Allowance, Fail, too_long
from ajar.mcp.launch import Down

ERROR_BYTES = 4_000
EXIT_SECONDS = 1.0


@asynccontextmanager
async def over_stdio(
    command: Sequence[str], variables: Mapping[str, str], folder: Path, fail: Fail
) -> AsyncIterator[Any]:
    """Beside `variables`, it gets PATH, HOME and the few others that any program needs."""
    pipe, allowance, errors = asyncio.subprocess.PIPE, Allowance(), bytearray()
    process = await asyncio.create_subprocess_exec(
        *command,
        **dict.fromkeys(("stdin", "stdout", "stderr"), pipe),  # type: ignore[arg-type]
        env=get_default_environment() | dict(variables),
        cwd=folder,
        limit=MESSAGE_BYTES,
        start_new_session=True,
    )
    stdin, stdout, stderr = process.stdin, process.stdout, process.stderr
    assert stdin and stdout and stderr
    to_client, incoming = anyio.create_memory_object_stream[SessionMessage](0)
    outgoing, from_client = anyio.create_memory_object_stream[SessionMessage](0)

    async def read() -> None:
        while line := await stdout.readline():
            allowance.spend(len(line), 1)
            with suppress(ValueError):  # many servers print a banner
                text = line.decode(errors="replace")
                message = types.jsonrpc_message_adapter.validate_json(text, by_name=False)
                await to_client.send(SessionMessage(message))
        await _exit_of(process)
        status = "" if process.returncode is None else f", with exit status {process.returncode}"
        last = errors.decode(errors="replace").strip().rpartition("\n")[2]
        raise Down(f"It stopped{status}.", last and f"Its last words: {last}")

    async def read_errors() -> None:
        while chunk := await stderr.read(65_536):
            allowance.spend(len(chunk))
            errors[:] = (errors + chunk)[-ERROR_BYTES:]

    async def write() -> None:
        async for sent in from_client:
            with suppress(OSError):  # `read` says why it has gone
                text = sent.message.model_dump_json(by_alias=True, exclude_unset=True)
                stdin.write(f"{text}\n".encode())
                await stdin.drain()

    tasks = [asyncio.create_task(work()) for work in (read, read_errors, write)]
    for task in tasks:
        task.add_done_callback(partial(_report, fail))
    try:
        yield incoming, outgoing
    finally:
        for task in tasks:
            task.cancel()
        for stream in (to_client, incoming, outgoing, from_client):
            stream.close()
        await _stop(process)


def _report(fail: Fail, task: asyncio.Task[None]) -> None:
    match task.cancelled() or task.exception():
        case Down() as down:
            fail(down)
        case ValueError():  # from `readline`
            fail(too_long())


async def _stop(process: asyncio.subprocess.Process) -> None:
    """Closes its input, then ends whatever is left of it and of its children."""

    def send(number: int) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, number)

    assert process.stdin
    try:
        process.stdin.close()
        for number in (signal.SIGTERM, signal.SIGKILL):
            await _exit_of(process)
            send(number)
        await _exit_of(process)
    finally:
        send(signal.SIGKILL)
        process._transport.close()  # type: ignore[attr-defined]  # nothing public closes its pipes


async def _exit_of(process: asyncio.subprocess.Process) -> None:
    """`process.wait` would also wait for pipes that nobody reads any more."""
    deadline = time.monotonic() + EXIT_SECONDS
    while process.returncode is None and time.monotonic() < deadline:  # noqa: ASYNC110
        await asyncio.sleep(0.02)
