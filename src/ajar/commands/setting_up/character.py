"""Sets her language, her clock, and what she is told of where she lives."""

from collections.abc import Mapping
from datetime import datetime
from functools import partial
from zoneinfo import available_timezones

from ajar.commands.setting_up import files
from ajar.commands.setting_up.dialogue import NONE, Dialogue
from ajar.house.errors import UsageError
from ajar.house.home import Home


def choose(home: Home, talk: Dialogue, flags: Mapping[str, str | None]) -> None:
    """`flags` are by their keys under `[council]`."""
    now = home.settings().council
    zone = now.timezone or f"this machine's, {datetime.now().astimezone().tzname()}"
    talk.say("\nShe thinks in one language, and answers each letter in the letter's own.")
    for key, question, shown in (
        ("language", "Her language, as a code such as de or pt-BR", now.language or "en"),
        ("timezone", "Her time zone, such as Europe/Berlin", str(zone)),
        ("about", 'A line about her home, such as "You live with a chess club."', now.about),
    ):
        talk.ask(question, flags[key], partial(_take, home, key), shown or NONE)


def _take(home: Home, key: str, answer: str) -> None:
    if answer.lower() == NONE:
        files.save(home, "council", {key: None})
    elif answer:
        files.save(home, "council", {key: _zone(answer) if key == "timezone" else answer})


def _zone(answer: str) -> str:
    """Its full name, from that or from its city's, in any case."""
    wanted = answer.replace(" ", "_").lower()
    for zone in sorted(available_timezones(), key=len):
        if wanted in (zone.lower(), zone.lower().rpartition("/")[2]):
            return zone
    raise UsageError(f"There is no time zone {answer}. Give one such as Europe/Berlin.")
