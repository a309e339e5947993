"""A line typed at a running house."""

import os
import pwd

from ajar.api import House
from ajar.terminal import door


async def test_a_user_with_no_name_can_leave_a_letter(home, db, monkeypatch):
    for variable in ("LOGNAME", "USER", "LNAME", "USERNAME"):
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setattr(pwd, "getpwuid", {}.__getitem__)
    house = House(home, db)
    await door._send(house, "Hello.")
    assert [letter["sender"] for letter in await house.letters()] == [str(os.getuid())]
