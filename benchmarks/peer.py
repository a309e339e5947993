"""Times deep cycles on ajar, and the same tokens on llama-server, in turns.

python -m benchmarks.peer "llama-server -m FILE OPTIONS" ["llama-server ..." ...]

Each command is tried in the first round, and the quickest goes on to the others. The server is
given each stage's prompts at once, and writes as many tokens as ajar did.
"""

import asyncio
import shlex
import subprocess
import sys
import tempfile
from contextlib import suppress
from statistics import median

import httpx
from aiohttp.test_utils import unused_port

from ajar.engines.llama import baselines
from ajar.house.home import Home
from ajar.house.settings import Settings
from ajar.probes.bench import timed_cycle
from ajar.probes.scratch_house import scratch_nova

ROUNDS = 3


async def on_a_server(command, stages):
    url = f"http://127.0.0.1:{(port := unused_port())}"
    server = await asyncio.create_subprocess_exec(
        *shlex.split(command), "--port", str(port), stderr=subprocess.DEVNULL
    )
    try:
        async with httpx.AsyncClient() as client:
            while server.returncode is None:
                with suppress(httpx.TransportError):
                    if (await client.get(f"{url}/health")).is_success:
                        return await baselines.on_a_peer(url, stages)
                await asyncio.sleep(0.5)
        sys.exit(f"It stopped: {command}")
    finally:
        with suppress(ProcessLookupError):
            server.terminate()
        await server.wait()


async def main(commands):
    ratios, shares = [], []
    for _ in range(ROUNDS):
        with tempfile.TemporaryDirectory() as folder:
            async with scratch_nova(Home.find(folder), Settings()) as nova:
                ours = await timed_cycle(nova)
        new = [sum(len(one.output) for one in stage) for stage in ours.stages]
        steps = [max(len(one.output) for one in stage) for stage in ours.stages]
        print(
            f"ajar: {ours.seconds:.1f} s for {baselines.distinct_tokens(ours.work)} distinct"
            f" tokens, of which {new} are new by stage, in {steps} steps one after another."
            f" The roof is {ours.roof_seconds:.1f} s."
        )
        theirs = {}
        for command in commands:
            theirs[command] = await on_a_server(command, ours.stages)
            print(f"{theirs[command]:.1f} s: {command}")
        commands = [min(theirs, key=theirs.get)]
        ratios.append(theirs[commands[0]] / ours.seconds)
        shares.append(ours.roof_seconds / ours.seconds)
    print(f"Medians: {median(ratios):.2f} times as fast, and {median(shares):.0%} of the roof")


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1:]))
