"""The terminal of a running house."""

import os
import pwd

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
