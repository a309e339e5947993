"""The `ajar` command, in a process of its own, on the test's house."""

import asyncio
import subprocess
import sys


async def ajar(*arguments):
    command = [sys.executable, "-m", "ajar", *map(str, arguments)]
    return await asyncio.to_thread(subprocess.run, command, capture_output=True, text=True)
