"""A script behind a loopback server that speaks `POST /chat/completions`."""

import json
import threading
from collections import deque
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from ajar.house.audit.outcomes import Fault


class ModelServer(ThreadingHTTPServer):
    """It has a thread of its own, so it serves any event loop and any process."""

    request_queue_size = 64

    def __init__(self, script):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script = script
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests = []
        self.canned = deque()
        """Pairs of status and body that answer the next requests in the script's place."""
        self.reported_model = None
        self.listed, self.key = None, None
        """The names that `GET /models` gives, and the key that it wants."""

    def toml(self, name="default"):
        return f'[models.{name}]\nurl = "{self.url}"\nname = "scripted"\ncontext = 8192\n'

    def answer(self, request):
        self.requests.append(request)
        if self.canned:
            return self.canned.popleft()
        text = "\n".join(_text(message.get("content") or "") for message in request["messages"])
        self.script.prompts.append(text)
        if shape := request.get("response_format"):
            *_, field = shape["json_schema"]["schema"]["properties"]
            said = self.script.next_choice()
            said = said if isinstance(said, Fault) else json.dumps({field: said})
        else:
            said = self.script.speech(text)
        if isinstance(said, Fault):
            return 500, said.cause
        choice = {"message": {"role": "assistant", "content": said}, "finish_reason": "stop"}
        model = self.reported_model or request["model"]
        return 200, json.dumps({"model": model, "choices": [choice]})


def _text(content):
    return content if isinstance(content, str) else "\n".join(p.get("text", "") for p in content)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        with suppress(ConnectionError, json.JSONDecodeError):  # the house was killed
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            self._send(*self.server.answer(request))

    def do_GET(self):
        server = self.server
        if server.key and self.headers["Authorization"] != f"Bearer {server.key}":
            self._send(401, "{}")
        elif server.listed is None or self.path != "/v1/models":
            self._send(404, "{}")
        else:
            self._send(200, json.dumps({"data": [{"id": name} for name in server.listed]}))

    def _send(self, status, body):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body.encode())))
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


@contextmanager
def serving(script):
    with ModelServer(script) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()
