"""Runs a house on two llama-servers, then again after one of them is killed.

python -m benchmarks.two_servers LLAMA_SERVER MODEL.gguf [OPTIONS OF THE SERVER]
"""

import json
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import httpx

CONTEXT = 4096


@contextmanager
def server(program, model, more):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = f"--port {port} --alias small --threads 1 --parallel 3 --ctx-size {3 * CONTEXT}"
    options += " --reasoning off --n-predict 120"
    command = [program, "-m", model, *options.split(), *more]
    url = f"http://127.0.0.1:{port}"
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            while process.poll() is None:
                with suppress(httpx.TransportError):
                    if httpx.get(f"{url}/health").is_success:
                        break
                time.sleep(0.2)
            yield process, f'url = "{url}/v1"\nname = "small"\ncontext = {CONTEXT}\n'
        finally:
            process.kill()


def main(program, model, *more):
    with ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        _, here = stack.enter_context(server(program, model, more))
        attic, there = stack.enter_context(server(program, model, more))
        seats = '[seats]\ndoubt = "attic"\nplay = "attic"\n[rhythm]\ndeep_seconds = 1\n'
        (home / "ajar.toml").write_text(f"[models.default]\n{here}[models.attic]\n{there}{seats}")

        def ajar(*arguments):
            command = [sys.executable, "-m", "ajar", "--home", home, *arguments]
            done = subprocess.run(
                command, stdin=subprocess.DEVNULL, capture_output=True, check=True
            )
            return json.loads(done.stdout) if "--json" in arguments else None

        def cycle(label):
            began = time.perf_counter()
            ajar("run", "--cycles", "1", "--no-wait")
            newest = ajar("audit", "--kind", "cycle", "--json")[0]
            print(f"{label}: {time.perf_counter() - began:.0f} s, absent: {newest['absent']}")

        cycle("both servers")
        attic.kill()
        cycle("one killed")
        turns = ajar("audit", "--kind", "turn", "--json")
        print("moves:", [turn["move"] or turn["outcome"] for turn in reversed(turns)])
        print("alarms:", ajar("status", "--json")["alarms"])
        print("wakes:", ajar("probe", "wake", "--repeats", "1", "--json")["results"])


if __name__ == "__main__":
    main(*sys.argv[1:])
