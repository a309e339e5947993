"""Runs one function in a process of its own, which holds no lock of ours and can be killed."""

import asyncio
import math
import os
import pickle
import pkgutil
import signal
import sys
from contextlib import suppress
from typing import Any

from ajar.house.errors import AjarError

_DYING_SECONDS = 5


async def apart(what: str, function: str, *arguments: object, seconds: float) -> Any:
    """`function` is `module:name`, so that the house never imports what it needs."""
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-c", f"from {__name__} import _serve; _serve()"),
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"},
    )
    try:
        async with asyncio.timeout(seconds):
            output, errors = await process.communicate(pickle.dumps((function, arguments, seconds)))
    except TimeoutError:
        raise AjarError(f"{what} took more than {seconds:g} s, and was stopped.") from None
    finally:
        # A process that is stuck in a USB driver can outlive even a kill.
        with suppress(ProcessLookupError, TimeoutError):
            if process.returncode is None:
                process.kill()
                await asyncio.wait_for(process.wait(), _DYING_SECONDS)
    if process.returncode:
        last_line = errors.decode(errors="replace").strip().rpartition("\n")[2]
        raise AjarError(f"{what} crashed: {last_line or f'exit status {process.returncode}'}.")
    result = pickle.loads(output)
    if isinstance(result, AjarError):
        raise result
    return result


def _serve() -> None:
    # A stop reaches the whole group. The house ends this one itself, and takes it for no crash.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.SIG_IGN)
    function, arguments, seconds = pickle.load(sys.stdin.buffer)
    signal.alarm(math.ceil(seconds) + _DYING_SECONDS)  # in case the house is killed meanwhile
    with os.fdopen(os.dup(1), "wb") as results:
        os.dup2(2, 1)  # drivers print
        try:
            result = pkgutil.resolve_name(function)(*arguments)
        except AjarError as error:
            result = error
        pickle.dump(result, results)
