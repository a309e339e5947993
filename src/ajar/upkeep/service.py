"""Installs a house as the user's own service, and finds out whether it would survive a reboot."""

import hashlib
import os
import re
import shlex
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from ajar.house.errors import AjarError, UsageError
from ajar.house.home import Home
from ajar.house.text import one_line
from ajar.upkeep import units

Command = tuple[str, ...]

_WHERE_MODELS_ARE = ("AJAR_CACHE", "AJAR_ENCODER", "XDG_CACHE_HOME", "HF_ENDPOINT")
_ANSWER_SECONDS = 2 * units.STOP_SECONDS

LOG_BYTES = 4_000_000
TRIM_SECONDS = 600


@dataclass(frozen=True)
class Service:
    file: Path
    text: bytes
    reachable: Command
    """Succeeds if this user's service manager is running."""
    start: tuple[Command, ...]
    stop: Command
    logs: Command
    proofs: tuple[tuple[Command, str, str], ...]
    """A command, a pattern for its answer when all is well, and what is wrong otherwise."""


def service_of(home: Home) -> Service:
    folder = home.folder.resolve()
    environment = {name: os.environ[name] for name in _WHERE_MODELS_ARE if name in os.environ}
    if not all(text.isprintable() for text in (str(folder), *environment.values())):
        raise UsageError("A service cannot name a folder with a control character in its path.")
    command = (sys.executable, "-P", "-m", "ajar", "--home", str(folder), "run")
    name = "ajar"
    if folder != Path(platformdirs.user_data_dir("ajar")).resolve():
        name += f"-{hashlib.sha256(bytes(folder)).hexdigest()[:8]}"
    make = _launchd if sys.platform == "darwin" else _systemd
    return make(name, command, folder, environment)


def install(service: Service) -> bool:
    """Writes the file, and starts the service if there is a manager to ask. Says if there was."""
    service.file.parent.mkdir(parents=True, exist_ok=True)
    service.file.write_bytes(service.text)
    if _ask(service.reachable).returncode:
        return False
    _ask(service.stop)  # so that one that is installed already takes up the new file
    for number, command in enumerate(service.start):
        if (answer := _ask(command)).returncode:
            raise AjarError(
                f"{service.file} is written, but {command[0]} failed: "
                f"{one_line(answer.stderr, 200)}\nLeft to run, perhaps with sudo for loginctl: "
                + " && ".join(map(shlex.join, service.start[number:]))
            )
    return True


def uninstall(service: Service) -> None:
    if not service.file.exists():
        raise AjarError("This house has no service installed.")
    _ask(service.stop)
    service.file.unlink()


def shortcoming(service: Service) -> str | None:
    """Why the house would not come back after a reboot, if it would not."""
    if not service.file.exists():
        return "It is not installed"
    for command, healthy, otherwise in service.proofs:
        if not re.search(healthy, _ask(command).stdout, re.MULTILINE):
            return otherwise
    return None


def is_running(home: Home) -> bool:
    try:
        with home.occupied(patience=0):
            return False
    except AjarError:
        return True


def _systemd(name: str, command: Command, folder: Path, environment: dict[str, str]) -> Service:
    unit, user, ctl = f"{name}.service", str(os.getuid()), ("systemctl", "--user")
    version = re.search(r"\d+", _ask(("systemctl", "--version")).stdout)
    return Service(
        file=platformdirs.user_config_path("systemd") / "user" / unit,
        text=units.systemd(command, folder, environment, int(version[0]) if version else 0),
        reachable=(*ctl, "daemon-reload"),
        start=(
            (*ctl, "enable", unit),
            (*ctl, "start", "--no-block", unit),
            ("loginctl", "enable-linger", user),
        ),
        stop=(*ctl, "disable", "--now", unit),
        logs=("journalctl", "--user", "--follow", "--unit", unit),
        proofs=(
            ((*ctl, "is-enabled", unit), "^enabled$", f"{unit} is not enabled"),
            (
                ("loginctl", "show-user", user, "--property=Linger"),
                "=yes$",
                "Lingering is off, so it runs only while you are logged in",
            ),
        ),
    )


def _launchd(name: str, command: Command, folder: Path, environment: dict[str, str]) -> Service:
    label, domain = f"local.{name}", f"gui/{os.getuid()}"
    file = Path.home() / "Library" / "LaunchAgents" / f"{label}.plist"
    return Service(
        file=file,
        text=units.launchd(label, command, folder, environment),
        reachable=("launchctl", "print", domain),
        start=(("launchctl", "bootstrap", domain, str(file)),),
        stop=("launchctl", "bootout", f"{domain}/{label}"),
        logs=("tail", "-f", str(folder / "ajar.log")),
        proofs=((("launchctl", "print", f"{domain}/{label}"), label, f"{label} is not loaded"),),
    )


def _ask(command: Command) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(
            command, capture_output=True, text=True, timeout=_ANSWER_SECONDS, check=False
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return subprocess.CompletedProcess(command, 1, "", str(error))


async def trim_log(home: Home) -> float:
    """launchd appends to one file for ever, and keeps it open, so it is emptied in place."""
    file = home.folder / "ajar.log"
    if not file.is_file():
        return TRIM_SECONDS
    file.chmod(0o600)  # launchd makes it before the agent's umask applies
    if file.stat().st_size > LOG_BYTES:
        with file.open("r+b") as stream:
            stream.seek(-LOG_BYTES // 2, os.SEEK_END)
            newest = stream.read().partition(b"\n")[2]
            stream.truncate(0)
            stream.seek(0)
            stream.write(newest)
    return TRIM_SECONDS
