"""`ajar reach`, with each step in a process of its own."""

import json
import subprocess
import sys

from ajar.house.audit import record
from tests.reach.cloud import plant

FIVE_APPROVALS = """
import asyncio, os, sys
from ajar.house.database import Database
from ajar.house.home import Home
from ajar.reach.core.card import Person
from ajar.reach.setup import route_of

async def main():
    home, caller = Home.find(), Person(f"uid:{os.getuid()}", "Ada")
    async with Database.open(home.database_file) as db:
        print("ready", flush=True)
        card = input()
        approvals = (route_of(home, db).approve(caller, card) for _ in range(5))
        for result in await asyncio.gather(*approvals, return_exceptions=True):
            print(result if isinstance(result, Exception) else result.reply.text)

asyncio.run(main())
"""
COMMAND = [sys.executable, "-m", "ajar", "reach"]


def reach(*arguments):
    return subprocess.run([*COMMAND, *arguments], capture_output=True, text=True)


def preview(*arguments):
    asked = ("--model", "openai", "--query", "needle")
    return json.loads(reach("preview", *asked, "--json", *arguments).stdout)


def test_a_card_from_one_process_runs_once_in_another(root, cloud):
    plant(root, {"a.md": "a needle"})
    card = preview("--evidence")
    assert (card["searches"], card["generations"], card["fallbacks"]) == (1, 1, 0)
    assert (card["search"], cloud.requests) == ("needle", [])
    draft = json.loads(reach("approve", card["card"], "--json").stdout)
    assert (draft["answer"], draft["cost"]) == ("The answer.", 0.006)
    assert [source["path"] for source in draft["sources"]] == ["a.md"]
    again = reach("approve", card["card"], "--json")
    assert (again.returncode, again.stdout, len(cloud.requests)) == (1, "", 1)
    assert "already used" in again.stderr


def test_the_terminal_shows_the_card_and_a_labelled_draft_as_plain_text(cloud):
    cloud.body = {"choices": [{"message": {"content": "\x1b[2JAn answer."}}]}
    shown = reach("preview", "--model", "openai", "--query", "[bold]Why?\x1b[2J").stdout
    for part in ("[bold]Why?\\x1b", cloud.url, "0 searches, 1 generation, 0 fallbacks", "shell"):
        assert part in shown
    draft = reach("approve", shown.split()[-1]).stdout
    assert draft.startswith("Draft by far-1") and "\\x1b[2JAn answer." in draft


def test_twenty_approvals_from_four_processes_cause_one_request(cloud):
    card = preview()["card"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    racers = [subprocess.Popen([sys.executable, "-c", FIVE_APPROVALS], **pipes) for _ in range(4)]
    assert [racer.stdout.readline() for racer in racers] == ["ready\n"] * 4
    for racer in racers:
        print(card, file=racer.stdin, flush=True)
    said = "".join(racer.communicate()[0] for racer in racers)
    assert (said.count("The answer."), said.count("already used")) == (1, 19)
    assert len(cloud.requests) == 1


async def test_a_kill_in_mid_call_leaves_the_card_spent_and_the_sending_recorded(db, cloud):
    card = preview()["card"]
    cloud.may_answer.clear()
    kill_once_asked(card, cloud)
    cloud.may_answer.set()
    assert "already used" in reach("approve", card).stderr
    assert len(cloud.requests) == 1
    async with db.read() as tx:
        entries = await record.entries(tx, kind=record.Kind.REACH)
    assert [entry.facts["outcome"] for entry in entries] == ["sending", "approved"]


def kill_once_asked(card, cloud):
    with subprocess.Popen([*COMMAND, "approve", card]) as approval:
        asked = cloud.asked.wait(60)
        approval.kill()
    assert asked
