"""Slash commands typed at a running house. Each runs the `ajar` command that does the same."""

import asyncio
import re
import sys
from contextlib import suppress

from ajar.house.errors import UsageError
from ajar.house.home import Home
from ajar.house.text import printable
from ajar.terminal.login import user_name

HELP = """\
Any line is a sealed letter, unless it begins with a command:
  /letter TEXT, /open TEXT   a letter, whatever it begins with; one that her council may hear
  /letters, /status          the letters and her replies; how the house stands
  /story --since 1d          her seeds, answers and diary pages, and the residents' posts
  /why TURN, /trace PHRASE   a turn's exact prompts; where a phrase first entered
  /audit, /paths, /doctor    the record; the write paths; a check of the house
  /pause REASON, /resume     stop her turns, as force; start them again
  /quit                      stop the house
For anything else, run `ajar --help` in another terminal."""

# A path such as /etc/hosts is no command.
_COMMAND = re.compile(r"\s*/([\w?-]*)(?:\s+|$)(.*)", re.DOTALL)
# Input may be piped from anywhere, so nothing here erases, spends or writes a file.
_LOOKING = ("status", "letters", "story", "why", "audit", "paths", "doctor")


def parse(line: str) -> tuple[str, str]:
    """The command, and the rest of the line."""
    found = _COMMAND.fullmatch(line)
    return (found[1].lower(), found[2]) if found else ("letter", line)


async def answer(home: Home, name: str, rest: str) -> str:
    if name in ("help", "?", ""):
        return HELP
    command = [sys.executable, "-P", "-m", "ajar", f"--home={home.folder}", name]
    process = await asyncio.create_subprocess_exec(
        *command,
        *_arguments(name, rest),
        stdin=asyncio.subprocess.DEVNULL,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.STDOUT,
    )
    try:
        said, _ = await process.communicate()
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await process.wait()
    return printable(said.decode(errors="replace").rstrip())


def _arguments(name: str, rest: str) -> list[str]:
    rest = printable(rest)
    if name == "trace":
        return ["--", rest]
    if name == "pause":
        return [f"--by={user_name()}", f"--why={rest}"]
    if name == "resume":
        return [f"--by={user_name()}"]
    if name in _LOOKING:
        return rest.split()
    raise UsageError(f"There is no /{name} here, and no letter was sent. /help lists the commands.")
