"""Runs a house on two llama-servers, then again after one of them is killed.

python benchmarks/two_servers.py LLAMA_SERVER MODEL.gguf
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
def server(program, model):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = f"--port {port} --alias small --threads 1 --parallel 3 --ctx-size {3 * CONTEXT}"
    command = [program, "-m", model, *options.split(), "--reasoning", "off", "--n-predict", "200"]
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


def main(program, model):
    with ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        (_, here), (attic, there) = (stack.enter_context(server(program, model)) for _ in range(2))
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
        print("a wake:", ajar("wake", "--say", "Read the room with read_room.", "--json"))
        print("alarms:", ajar("status", "--json")["alarms"])


if __name__ == "__main__":
    main(*sys.argv[1:])
