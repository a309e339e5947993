import os
import subprocess
import sys

import pytest

from simulation.gossip import gossiping
from tests.discord_fixtures import *  # noqa: F403

STAND_IN = """#!/bin/sh
echo "$(basename "$0") $*" >> "$STAND_INS/calls"
fails=$(cat "$STAND_INS/fails" 2>/dev/null || echo nothing)
case "$*" in
    *"$fails"*) echo denied >&2; exit 1;;
    --version) echo "systemd 252 (252.1)";;
    *is-enabled*) grep -q " enable " "$STAND_INS/calls" && echo enabled;;
    show-user*) grep -q enable-linger "$STAND_INS/calls" && echo Linger=yes || echo Linger=no;;
    print*) echo "$2";;
esac
"""


@pytest.fixture(autouse=True)
def stand_ins(tmp_path, monkeypatch):
    """No test reaches this machine's service manager. `calls` lists what these were told."""
    folder = tmp_path / "stand-ins"
    folder.mkdir()
    for name in ("systemctl", "loginctl", "launchctl"):
        (folder / name).write_text(STAND_IN)
        (folder / name).chmod(0o755)
    monkeypatch.setenv("STAND_INS", str(folder))
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("HOME", str(tmp_path / "user"))
    for name in ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "NOTIFY_SOCKET"):
        monkeypatch.delenv(name, raising=False)
    return folder


@pytest.fixture
def gossip():
    with gossiping() as server:
        yield server


@pytest.fixture
def ajar():
    def run(*arguments, expect=0):
        done = subprocess.run(
            [sys.executable, "-m", "ajar", *map(str, arguments)],
            capture_output=True,
            text=True,
            stdin=subprocess.DEVNULL,
            timeout=120,
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == expect, done.stderr
        return done

    return run
