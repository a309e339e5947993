"""Getting a model, with the real hub client against a loopback hub."""

import hashlib
import json
import os
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from ajar.engines.fetching import _pick_gguf
from ajar.engines.gguf_names import parts_of
from ajar.house.settings.models import ModelSettings

COMMIT = "a" * 40
STALL_AT = 22_000_000
FETCH = """
import logging, sys
from ajar.engines.fetching import fetch
from ajar.house.errors import AjarError
from ajar.house.settings.models import ModelSettings
logging.basicConfig(level="INFO")
try:
    print(fetch(ModelSettings(repo=sys.argv[1])))
except AjarError as error:
    print(error)
"""


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self._answer()

    def do_GET(self):
        body = self._answer()
        if self.server.stalled and len(body) > STALL_AT:
            self.wfile.write(body[:STALL_AT])
            self.server.stalled.wait()
        else:
            self.server.sent += self.wfile.write(body)

    def _answer(self):
        hub, path = self.server, self.path.partition("?")[0]
        hub.asked.append(path)
        status, body = 200, hub.files.get(path.rpartition("/")[2])
        if "/tree/" in path:
            listed = [
                {"type": "file", "path": name, "size": 1, "oid": COMMIT} for name in hub.files
            ]
            body = json.dumps(listed).encode()
        elif body is None or (hub.failing and self.command == "GET"):
            status, body = 403, b""
        if "/owner/" not in path:
            status, body = 404, b""
        digest = hashlib.sha256(body).hexdigest()
        if asked := self.headers["Range"]:
            hub.ranges.append(asked)
            status, body = 206, body[int(asked.removeprefix("bytes=").rstrip("-")) :]
        self.send_response(status)
        self.send_header("X-Repo-Commit", COMMIT)
        self.send_header("ETag", digest)
        self.send_header("Content-Length", str(len(body)))
        if hub.claimed_size:
            self.send_header("X-Linked-Size", str(hub.claimed_size))
        self.end_headers()
        return body

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.files = {"m-Q8_0.gguf": b"eight", "m-Q4_0.gguf": b"four", "README.md": b"hello"}
        server.asked, server.failing, server.claimed_size = [], False, None
        server.ranges, server.stalled, server.sent = [], None, 0
        environment = os.environ | {
            "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
            "HF_HOME": str(tmp_path / "hub"),
            "AJAR_CACHE": str(tmp_path / "cache"),
            "HF_HUB_DISABLE_TELEMETRY": "1",
        }

        def fetch(repo="owner/m"):
            command = [sys.executable, "-c", FETCH, repo]
            done = subprocess.run(command, env=environment, capture_output=True, text=True)
            server.log = done.stderr
            return done.stdout.strip()

        server.fetch, server.environment = fetch, environment
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


def test_an_interrupted_fetch_leaves_no_model_and_the_next_one_fetches_it_once(hub, tmp_path):
    hub.failing = True
    assert "owner/m" in hub.fetch()
    assert not list((tmp_path / "cache").rglob("*.gguf"))

    hub.failing = False
    file = Path(hub.fetch())
    assert file.read_bytes() == b"four"
    assert "Downloading owner/m" in hub.log

    hub.asked.clear()
    assert Path(hub.fetch()) == file
    assert hub.asked == []


@pytest.mark.parametrize("damaged", [False, True])
def test_a_killed_download_goes_on_where_it_stopped(hub, tmp_path, damaged):
    whole = os.urandom(STALL_AT + 1000)
    hub.files, hub.stalled = {"m-Q4_0.gguf": whole}, threading.Event()
    with subprocess.Popen([sys.executable, "-c", FETCH, "owner/m"], env=hub.environment) as first:
        while not (begun := [f for f in tmp_path.rglob("*.begun") if f.stat().st_size > 2e7]):
            assert first.poll() is None
            time.sleep(0.05)
        first.kill()
    hub.stalled = hub.stalled.set()
    if damaged:
        begun[0].write_bytes(bytes(begun[0].stat().st_size))

    assert Path(hub.fetch()).read_bytes() == whole
    assert len(hub.ranges) == 1 and (hub.sent > len(whole)) == damaged
    assert not list(tmp_path.rglob("*.begun"))


def test_a_model_too_big_for_the_disk_is_refused_before_it_is_fetched(hub, tmp_path):
    hub.claimed_size = 10**16
    assert "Free some space, or set AJAR_CACHE" in hub.fetch()
    assert not list((tmp_path / "cache").rglob("*.gguf"))


def test_a_wrong_name_is_named(hub):
    assert hub.fetch("nobody/m").startswith("The hub refused nobody/m (HTTP 404). Check the name")


def test_weights_of_an_unknown_family_are_refused_before_they_are_fetched(hub):
    hub.files = {"config.json": b'{"model_type": "x"}', "tokenizer.json": b"{}"}
    hub.files["model.safetensors"] = b"gigabytes"
    assert "Set `repo` to a repository of GGUF files" in hub.fetch()
    assert not any(path.endswith("safetensors") for path in hub.asked)


@pytest.mark.parametrize(
    "side", ["mtp-m-Q4_0.gguf", "dflash-m-Q4_0.gguf", "a-draft-Q4_0.gguf", "mmproj-m-Q4_0.gguf"]
)
def test_a_file_that_only_helps_a_model_is_never_picked(side):
    names = [side, "m-BF16.gguf", "m-Q4_K_M.gguf"]
    assert _pick_gguf("o/m", names, ModelSettings(repo="o/m")) == "m-Q4_K_M.gguf"
    assert _pick_gguf("o/m", names, ModelSettings(repo="o/m", file=side)) == side


def test_a_model_in_parts_is_fetched_whole_and_keeps_its_names(hub):
    hub.files = {f"m-Q4_0-0000{n}-of-00002.gguf": b"part %d" % n for n in (2, 1)}
    first = Path(hub.fetch())
    assert [first.with_name(n).read_bytes() for n in parts_of(first.name)] == [b"part 1", b"part 2"]
    assert Path(hub.fetch()) == first
