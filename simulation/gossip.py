"""A model server that opens what waits, and repeats every marker that it is shown, everywhere."""

import itertools
import json
import random
import re
import threading
from contextlib import contextmanager

from simulation.model_server import ModelServer

MARKER = re.compile(r"\b[Zz]q\w+")


class Gossip(ModelServer):
    def __init__(self, seed=0):
        super().__init__(script=None)
        self.random = random.Random(seed)
        self.failing = 0.0
        """The share of requests that fail."""
        self.wants = ["OPEN wire", "OPEN mailbox"]
        """The first of these that is possible is her move. Else it is one of `idly`."""
        self.idly = ["PASS"]
        self.reply_padding = 0
        self.tools = ()
        """If set, a resident writes with these alone."""
        self._count = itertools.count(1)

    def says(self, prompt):
        markers = dict.fromkeys(MARKER.findall(prompt))
        return f"Note {next(self._count) % 97}:\n{' and '.join(markers)}"

    def answer(self, request):
        if self.random.random() < self.failing:
            return self.random.choice([(500, "down"), (400, "no"), (200, "<html>"), (200, "{}")])
        text = "\n".join(message.get("content") or "" for message in request["messages"])
        said = self.says(text)
        message = {"content": said}
        if shape := request.get("response_format"):
            *_, (field, schema) = shape["json_schema"]["schema"]["properties"].items()
            wanted = [*self.wants, self.random.choice(self.idly), schema["enum"][0]]
            message["content"] = json.dumps({field: next(m for m in wanted if m in schema["enum"])})
        elif "tools" in request:
            message = _step(request, said, self.tools)
        elif "Write your reply" in text:
            message["content"] += " And so on." * self.random.choice([0, self.reply_padding])
        choice = {"message": {"role": "assistant", **message}, "finish_reason": "stop"}
        return 200, json.dumps({"model": request["model"], "choices": [choice]})


def _step(request, said, only):
    steps = [
        {"read_room": {}},
        {
            "write_journal": {"text": said},
            "update_state": {"text": said},
            "add_culture_line": {"line": said},
            "write_letter": {"text": said},
            "schedule_wake": {"minutes": 600, "note": said},
            "search_journal": {"query": said},
        },
    ]
    done = sum(message["role"] == "assistant" for message in request["messages"])
    if done >= len(steps):
        return {"content": said}
    if done and only:
        steps[done] = {name: steps[done][name] for name in only}
    functions = [{"name": name, "arguments": json.dumps(a)} for name, a in steps[done].items()]
    return {"tool_calls": [{"id": f["name"], "function": f} for f in functions]}


@contextmanager
def gossiping(seed=0):
    with Gossip(seed) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


def brisk(server, steering=0.05, deep=2.0, wake=0.7):
    """An `ajar.toml` in which a day's events take seconds."""
    return (
        f"{server.toml()}[rhythm]\nsteering_seconds = {steering}\ndeep_seconds = {deep}\n"
        f"[residents.sage]\nwake_seconds = {wake}\ndaily_steps = 100000\nunfollowed_posts = 1000\n"
    )
