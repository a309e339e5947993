"""The terminal of a running house."""

import asyncio
import os
import pwd
import subprocess
import sys
from subprocess import PIPE, STDOUT

from ajar.terminal.login import user_name
from ajar.terminal.view import View
from simulation.scripted import play
from tests.council.story import cycle


def test_a_user_with_no_name_is_known_by_number(monkeypatch):
    for variable in ("LOGNAME", "USER", "LNAME", "USERNAME"):
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setattr(pwd, "getpwuid", {}.__getitem__)
    assert user_name() == str(os.getuid())


async def test_both_ways_of_the_wire_are_told_in_words(nova, db, capsys):
    await play(nova, "SEND council", "PASS")
    await cycle(nova)
    async with db.read() as tx:
        await View(nova.settings, 0, words=False).refresh(tx)
    told = [line[9:] for line in capsys.readouterr().out.splitlines() if "Transmission" in line]
    assert told == ["Transmission 1: sent to council", "Transmission 1: returned from weaver"]


async def shown(view, db, capsys):
    async with db.read() as tx:
        await view.refresh(tx)
    return [line[9:] for line in capsys.readouterr().out.splitlines()]


async def test_her_words_stand_under_her_name_and_the_guide_behind_a_rule(nova, db, capsys):
    nova.executive.thinks("I will wait.")
    await play(nova, "PASS")
    heading, *guide, words = await shown(View(nova.settings, 0, words=True), db, capsys)
    assert (heading, guide[0], words) == ("Turn 1: PASS", "│ Her guide:", "Nova: I will wait.")
    assert all(line.startswith("│ ") for line in guide)


async def test_each_stage_of_a_cycle_is_told_once_even_in_a_log(nova, db, capsys):
    view, lines, speak = View(nova.settings, 0, words=False), [], nova.executive.speak

    async def watched(prompt, sampling):
        lines.extend(await shown(view, db, capsys))
        return await speak(prompt, sampling)

    nova.executive.speak = watched
    await cycle(nova)
    assert lines == [
        "Cycle 1: the twelve voices are speaking",
        "Cycle 1: the four integrators are speaking",
        "Cycle 1: the weaver is speaking",
        "Cycle 1: the executive is answering",
    ]


async def test_a_slash_command_is_answered_and_is_never_a_letter(home, db, model_server):
    home.settings_file.write_text(model_server.toml())
    lines = [
        *("/help", "/pause the cat is on the keys", " /STATUS ", "/forget Ada --yes", "/nonesuch"),
        *("/etc/hosts is a file", "/letter /status", "/open For all", "/quit", "Too late"),
    ]
    house = await asyncio.create_subprocess_exec(
        sys.executable, "-m", "ajar", "run", stdin=PIPE, stdout=PIPE, stderr=STDOUT
    )
    said = (await house.communicate("\n".join(lines).encode()))[0].decode()
    assert house.returncode == 0
    for expected in ("/pause REASON", "Mail: 0 waiting", "Paused by", "no /forget here"):
        assert expected in said
    async with db.read() as tx:
        stored = await tx.rows("SELECT body, open FROM letters JOIN letter_bodies ON letter = id")
    assert [*map(tuple, stored)] == [("/etc/hosts is a file", 0), ("/status", 0), ("For all", 1)]


async def test_a_typed_letter_is_answered_at_the_terminal_once(home, script, model_server):
    script.replies("Zqreply.")
    script.next_choice = lambda: "OPEN mailbox"
    home.settings_file.write_text(f"{model_server.toml()}[rhythm]\nsteering_seconds = 0.2\n")
    house = await asyncio.create_subprocess_exec(
        sys.executable, "-m", "ajar", "run", stdin=PIPE, stdout=PIPE
    )
    house.stdin.write(b"Hello.\n")
    before = await asyncio.wait_for(house.stdout.readuntil(b": Zqreply."), 120)
    after, _ = await house.communicate(b"/quit\n")
    assert b"Letter 1: answered" in before and b"Zqreply" not in after


def test_a_house_runs_with_its_streams_closed(home, model_server):
    home.settings_file.write_text(model_server.toml())
    command = ["sh", "-c", '"$0" -m ajar run --turns 1 --no-wait <&- >&- 2>&-', sys.executable]
    assert subprocess.run(command).returncode == 0 and model_server.requests
