"""Puts the notes server in a test's house, as a program or at a loopback address."""

import json
import sys
import threading
import tomllib
from contextlib import asynccontextmanager, contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import tomli_w

from ajar.engines.caller import Model
from ajar.features import checked_settings
from ajar.features.feature import Context
from ajar.features.residents import resident
from ajar.house.audit import alarms, record
from ajar.mcp import cards
from ajar.startup.tools import with_added_tools
from tests.mcp import notes_server


class Notes:
    def __init__(self, home, folder):
        self.home, self.folder, self.url, self.keys = home, folder, None, []
        folder.mkdir()
        (folder / "plan.json").write_text("{}")
        (folder / "heard.jsonl").touch()

    def will(self, **plan):
        (draft := self.folder / "draft").write_text(
            json.dumps(notes_server.read(self.folder) | plan)
        )
        draft.replace(self.folder / "plan.json")

    def changes(self, tool, **fields):
        tools = notes_server.read(self.folder)["tools"]
        self.will(tools=tools | {tool: tools[tool] | fields})

    def set_up(self, **section):
        program = [sys.executable, "-S", notes_server.__file__, str(self.folder)]
        where = {"url": self.url} if self.url else {"command": program}
        usual = {"residents": ["sage"], "tools": ["echo"], "ask": ["pin"]}
        configure(self.home, mcp={"notes": where | usual | section})

    def heard(self, method=None):
        lines = (self.folder / "heard.jsonl").read_text().splitlines()
        return [one for one in map(json.loads, lines) if method in (None, one.get("method"))]

    @property
    def calls(self):
        return [(c["params"]["name"], c["params"]["arguments"]) for c in self.heard("tools/call")]

    @contextmanager
    def on_the_web(self):
        with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
            server.notes, server.closing = self, threading.Event()
            self.url = f"http://127.0.0.1:{server.server_port}/mcp"
            threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
            try:
                yield
            finally:
                server.closing.set()
                server.shutdown()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        notes = self.server.notes
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        notes_server.hear(notes.folder, message)
        notes.keys.append(self.headers["Authorization"])
        fault = (plan := notes_server.read(notes.folder))["on"].get(message.get("method"))
        if fault == "hang":
            self.server.closing.wait()
        if fault in ("hang", "die"):
            return
        self.send_response(fault if isinstance(fault, int) else 200 if "id" in message else 202)
        self.send_header(
            "Content-Type", "text/event-stream" if fault == "chatter" else "application/json"
        )
        self.send_header("Mcp-Session-Id", "one")
        self.end_headers()
        with suppress(ConnectionError):
            while flood := notes_server.FLOODS.get(fault):
                self.wfile.write(b"".join(b"data: %b\r\n\r\n" % line for line in flood.split()))
            if "id" in message and not fault:
                self.wfile.write(notes_server.reply(plan, message).encode())

    def do_DELETE(self):
        if "hang" in notes_server.read(self.server.notes.folder)["on"].values():
            self.server.closing.wait()

    def log_message(self, *_):
        pass


def configure(home, **tables):
    file = home.settings_file
    file.write_text(
        tomli_w.dumps((tomllib.loads(file.read_text()) if file.exists() else {}) | tables)
    )


@asynccontextmanager
async def living(home, db, mind, key="sage"):
    """A resident on `mind`, and the house's servers, each looked at once."""
    settings = checked_settings(home)
    models = {"default": Model("default", settings.models["default"], mind)}
    async with with_added_tools(Context(home, settings, db, models), ()) as house:
        for server in house.servers.values():
            await server.look()
        yield resident(house, key), house.servers


def offered(mind):
    """The tools of her latest wake that are not ajar's own."""
    return {t.name: t for t in mind.conversations[-1].tools if t.name.startswith("notes_")}


async def waiting(db):
    async with db.read() as tx:
        return await cards.waiting(tx)


async def sounding(db):
    async with db.read() as tx:
        return [alarm.message for alarm in await alarms.sounding(tx)]


async def on_record(db):
    async with db.read() as tx:
        return [entry.flat() for entry in reversed(await record.entries(tx, kind=record.Kind.TOOL))]
