import json
import subprocess
import sys

import pytest

AJAR = [sys.executable, "-m", "ajar"]


class Ajar:
    """The command, in a process of its own."""

    command = AJAR

    def __call__(self, *arguments, typed=b""):
        done = subprocess.run([*AJAR, *arguments], input=typed, capture_output=True)
        done.out, done.err = done.stdout.decode(), done.stderr.decode()
        assert "Traceback" not in done.err
        return done

    def json(self, *arguments):
        done = self(*arguments, "--json")
        assert done.returncode == 0, done.err
        return json.loads(done.out)

    def start(self, *arguments, **options):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return subprocess.Popen([*AJAR, *arguments], text=True, **pipes | options)


@pytest.fixture
def ajar(home):
    return Ajar()


@pytest.fixture
def served(home, model_server):
    """The house runs on the scripted model, through a loopback server."""
    home.settings_file.write_text(model_server.toml())
