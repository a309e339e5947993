"""A small MCP server of the 2025 protocol, which does what `plan.json` in its folder says.

It uses no SDK, so it starts at once and can misbehave. `heard.jsonl` gets all that it is sent.
"""

import json
import os
import sys
import time
from pathlib import Path

TEXT = {"type": "object", "properties": {"text": {"type": "string"}}, "required": ["text"]}
PLAN = {
    "tools": {
        "echo": {"description": "Says it back.", "inputSchema": TEXT},
        "pin": {"description": "Pins a note.", "inputSchema": TEXT},
        "burn": {"inputSchema": {"type": "object"}, "annotations": {"readOnlyHint": True}},
    },
    "resources": {"Comet night": "Friday, at the quarry.", "Dues": "Five pounds."},
    "on": {},
    "says": None,
}
FLOODS = {
    "endless line": b"x" * 65_536,
    "chatter": b'{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}\n' * 100,
    "garbage": b"no json\n" * 100,
}


def read(folder):
    return PLAN | json.loads((folder / "plan.json").read_text())


def hear(folder, message):
    with (folder / "heard.jsonl").open("a") as file:
        print(json.dumps(message), file=file)


def answer(plan, message):
    given = message.get("params", {})
    match message["method"]:
        case "initialize":
            offers = {"capabilities": {}, "serverInfo": {"name": "notes", "version": "1"}}
            return {"result": {"protocolVersion": "2025-06-18", **offers}}
        case "tools/list" if plan["tools"] is not None:
            return {"result": {"tools": [{"name": k, **v} for k, v in plan["tools"].items()]}}
        case "tools/call":
            said = [{"type": "text", "text": f"You said {given['arguments'].get('text')}"}]
            return {"result": plan["says"] or {"content": said}}
        case "resources/list" if plan["resources"] is not None:
            listed = [{"name": k, "uri": f"note://{n}"} for n, k in enumerate(plan["resources"])]
            return {"result": {"resources": listed}}
        case "resources/read":
            text = list(plan["resources"].values())[int(given["uri"].removeprefix("note://"))]
            return {"result": {"contents": [{"uri": given["uri"], "text": text}]}}
    return {"error": {"code": -32601, "message": "Method not found"}}


def reply(plan, message):
    return json.dumps({"jsonrpc": "2.0", "id": message["id"], **answer(plan, message)})


def main(folder):
    hear(folder, {"method": "start", "pid": os.getpid(), "env": dict(os.environ)})
    print("Welcome to the notes server.", flush=True)
    for message in map(json.loads, sys.stdin):
        hear(folder, message)
        fault = (plan := read(folder))["on"].get(message.get("method"))
        if fault == "hang":
            time.sleep(120)
        elif fault == "die":
            sys.exit(f"Cannot log in with {os.environ.get('NOTES_TOKEN')}")
        while fault:
            os.write(*((2, b"e" * 65_536) if fault == "errors" else (1, FLOODS[fault])))
        if "id" in message:
            print(reply(plan, message), flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
