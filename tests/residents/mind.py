"""A scripted resident's model: in this process, or behind a loopback server with both APIs."""

import json
import threading
from collections import deque
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from ajar.engines.engine import Answer, size
from ajar.engines.servers.text import estimate_tokens
from ajar.engines.tools import Step, ToolCall
from ajar.house.audit.outcomes import Fault
from simulation.scripted import text_of

KEY = "sk-test-0123456789abcdef"


def use(tool, raw=None, /, **arguments):
    """One call. `raw` stands in for arguments that are not JSON."""
    return tool, json.dumps(arguments) if raw is None else raw


def parts(step):
    """A step is text, one `use`, or a list of text and uses."""
    given = step if isinstance(step, list) else [step]
    return "".join(p for p in given if isinstance(p, str)), [p for p in given if type(p) is tuple]


class Mind:
    """Takes the steps in `will`, then those that `habit` gives. It counts tokens like a server."""

    weighs = False

    def __init__(self, context=4096):
        self.context = context
        self.steps = deque()
        self.habit = lambda conversation: ""
        self.drafts = deque()
        self.conversations = []
        self.spoken_to = []

    def will(self, *steps):
        self.steps.extend(steps)

    @property
    def prompts(self):
        return [text_of(conversation.as_prompt()) for conversation in self.conversations]

    @property
    def opening(self):
        return str(self.conversations[-1].opening[1])

    @property
    def results(self):
        """Of the latest wake."""
        return [result for done in self.conversations[-1].rounds for result in done.results]

    def count(self, text):
        return estimate_tokens(text)

    async def speak(self, prompt, sampling):
        self.spoken_to.append(text_of(prompt))
        return Answer(self.drafts.popleft() if self.drafts else "", {}, 1, 1)

    async def step(self, conversation):
        self.conversations.append(conversation)
        tokens = size(self, conversation.as_prompt())
        assert tokens < self.context
        step = self.steps.popleft() if self.steps else self.habit(conversation)
        if isinstance(step, BaseException):
            raise step
        if isinstance(step, Fault):
            return step
        text, uses = parts(step)
        calls = tuple(ToolCall(str(n), *one) for n, one in enumerate(uses))
        return Step(text + "".join(map(str, calls)), {}, tokens, 100, text=text, calls=calls)


@dataclass
class Raw:
    """An HTTP answer as it stands. With no status, none ever comes."""

    status: int | None
    body: object = ""


class MindServer(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.steps = deque()
        self.habit = lambda request: ""
        self.requests, self.headers = [], []
        self.reported_model = None
        self.closing = threading.Event()

    def will(self, *steps):
        self.steps.extend(steps)

    def section(self, api, **more):
        if api == "anthropic":
            prices = {"input_price": 3.0, "output_price": 15.0}
            return {"api": api, "url": self.url, "name": "far-1", **prices, **more}
        return {"url": f"{self.url}/v1", "name": "far-1", **more}

    def answer(self, path, request):
        self.requests.append(request)
        step = self.steps.popleft() if self.steps else self.habit(request)
        if isinstance(step, Raw):
            return step
        shape = _anthropic if path == "/v1/messages" else _openai
        tag = len(self.requests)
        return Raw(200, {"model": self.reported_model or request["model"], **shape(step, tag)})


def _anthropic(step, tag):
    text, uses = parts(step)
    content = [{"type": "text", "text": text}] + [
        {"type": "tool_use", "id": f"use_{tag}_{n}", "name": name, "input": json.loads(arguments)}
        for n, (name, arguments) in enumerate(uses)
    ]
    usage = {"input_tokens": 1000, "output_tokens": 100}
    return {"content": content, "stop_reason": "tool_use" if uses else "end_turn", "usage": usage}


def _openai(step, tag):
    text, uses = parts(step)
    calls = [
        {"id": f"use_{tag}_{n}", "type": "function", "function": {"name": name, "arguments": given}}
        for n, (name, given) in enumerate(uses)
    ]
    message = {"role": "assistant", "content": text or None, "tool_calls": calls}
    usage = {"prompt_tokens": 1000, "completion_tokens": 100}
    return {"choices": [{"message": message}], "usage": usage}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        with suppress(ConnectionError):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            self.server.headers.append(self.headers)
            answer = self.server.answer(self.path, request)
            if answer.status is None:
                self.server.closing.wait()
                return
            is_page = isinstance(answer.body, str)
            data = (answer.body if is_page else json.dumps(answer.body)).encode()
            self.send_response(answer.status)
            self.send_header("Content-Type", "text/html" if is_page else "application/json")
            self.send_header("Content-Length", str(len(data)))
            self.send_header("Location", f"{self.server.url}/elsewhere")
            self.end_headers()
            self.wfile.write(data)

    def log_message(self, *_):
        pass


@contextmanager
def serving():
    with MindServer() as server:
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()
