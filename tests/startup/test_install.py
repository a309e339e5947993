"""What `make run` checks before its long work, and what an image is built from."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from scripts import install

ROOT = Path(__file__).parent.parent.parent


def test_a_missing_compiler_is_named_before_anything_is_installed(tmp_path):
    shutil.copytree(ROOT / "scripts", tmp_path / "scripts")
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    command = [sys.executable, tmp_path / "scripts" / "install.py"]
    done = subprocess.run(command, env=os.environ | {"CXX": "absent++"}, capture_output=True)
    assert done.returncode == 1 and b"`absent++` is missing" in done.stderr
    assert not (tmp_path / ".venv").exists()


def test_too_little_memory_or_disk_is_named(monkeypatch):
    monkeypatch.setattr(install, "memory", lambda: 5e8)
    with pytest.raises(install.Failure, match=r"0\.5 GB"):
        install.check(compiles=True)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=2e8))
    with pytest.raises(install.Failure, match=r"0\.2 GB are free"):
        install.check(compiles=False)


async def test_a_failed_step_shows_its_last_words_and_keeps_them_all(tmp_path, monkeypatch):
    monkeypatch.setattr(install, "LOG", tmp_path / "log")
    program = "for n in range(1, 41): print(f'[{n}/81] a file')\nraise SystemExit('no disk')"
    with pytest.raises(install.Failure, match=r"no disk\s+That stopped at llama\.cpp"):
        await install.run("llama.cpp", sys.executable, "-uc", program, progress=r"\[(\d+/\d+)")
    assert install.doing["llama.cpp"] == "40/81"
    assert install.LOG.read_text().count("a file") == 40


def test_an_image_gets_every_folder_that_is_linked_into_the_package():
    linked = {f"!{one.name}" for one in (ROOT / "src" / "ajar").iterdir() if one.is_symlink()}
    assert linked and linked <= set((ROOT / ".dockerignore").read_text().split())
