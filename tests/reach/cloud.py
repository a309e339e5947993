"""A loopback server that stands in for a cloud model, and a house set up to ask it."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import tomli_w

KEY = "sk-test-0123456789abcdef"


def answer(api, text="The answer.", ending=None):
    if api == "anthropic":
        return {
            "model": "far-1",
            "content": [{"type": "text", "text": text}],
            "stop_reason": ending or "end_turn",
            "usage": {"input_tokens": 1000, "output_tokens": 200},
        }
    return {
        "model": "far-1",
        "choices": [{"message": {"content": text}, "finish_reason": ending or "stop"}],
        "usage": {"prompt_tokens": 1000, "completion_tokens": 200},
    }


class Cloud(ThreadingHTTPServer):
    """Answers as either API. Set `status` and `body`; a `status` of None drops the connection."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Exchange)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.status, self.body = 200, None
        self.asked = threading.Event()
        self.may_answer = threading.Event()
        self.may_answer.set()

    @property
    def heard(self):
        return "\n".join(request.raw for request in self.requests)


class _Exchange(BaseHTTPRequestHandler):
    def do_POST(self):
        cloud = self.server
        self.raw = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        cloud.requests.append(self)
        cloud.asked.set()
        cloud.may_answer.wait()
        if cloud.status is None:
            return
        body = cloud.body
        if body is None:
            body = answer("anthropic" if self.path.endswith("/messages") else "openai")
        is_page = isinstance(body, str)
        data = (body if is_page else json.dumps(body)).encode()
        with suppress(ConnectionError):
            self.send_response(cloud.status)
            self.send_header("Content-Type", "text/html" if is_page else "application/json")
            self.send_header("Content-Length", str(len(data)))
            self.send_header("Location", f"{cloud.url}/elsewhere")
            self.send_header("Retry-After", "0")
            self.send_header("X-Should-Retry", "true")
            self.end_headers()
            self.wfile.write(data)

    do_GET = do_POST

    def log_message(self, *_):
        pass


@contextmanager
def serving():
    with Cloud() as cloud:
        threading.Thread(target=cloud.serve_forever, args=(0.005,), daemon=True).start()
        try:
            yield cloud
        finally:
            cloud.may_answer.set()
            cloud.shutdown()


def set_up(home, cloud, root, model=(), more=(), **reach):
    """Writes `ajar.toml` with the models `anthropic` and `openai`, and `.env` with a key."""
    shared = {"name": "far-1", "input_price": 3.0, "output_price": 15.0, **dict(model)}
    settings = {
        "models": {
            "anthropic": {"api": "anthropic", "url": cloud.url, **shared},
            "openai": {"url": f"{cloud.url}/v1", **shared},
        },
        "reach": {"root": str(root), "send": ["**/*"], **reach},
        **dict(more),
    }
    home.settings_file.write_text(tomli_w.dumps(settings))
    home.secrets_file.write_text(f"ANTHROPIC_API_KEY={KEY}\n")


def plant(root, files):
    for path, text in files.items():
        file = root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text if isinstance(text, bytes) else text.encode())
