"""Start-up, `doctor` and the commands follow from what the features declare."""

import asyncio
import importlib
import pkgutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from ajar import features
from ajar.features.feature import Feature
from ajar.house.channel import Item, Ready
from ajar.startup import doctor, nova, run

ROOT = Path(__file__).parents[2]


class Tide:
    name, about = "tide", "the sea"

    async def read(self):
        return Ready("high water", [Item("High water at six.")])


async def test_one_declaration_reaches_her_guide_the_supervisor_and_doctor(
    home, model_server, monkeypatch
):
    ran = asyncio.Queue()

    async def channels(house):
        return [Tide()]

    async def check():
        return "The gauge answers."

    tide = Feature(
        channels=channels,
        tasks=lambda house: {"The gauge": lambda: asyncio.sleep(0, ran.put_nowait(house.home))},
        checks=lambda *_: {"gauge": check},
    )
    for module in (doctor, nova, run):
        monkeypatch.setattr(module, "FEATURES", (*features.FEATURES, tide))
    home.settings_file.write_text(model_server.toml())
    await run.run_house(home, run.Plan(turns=1))
    assert "high water" in str(model_server.requests[0]) and ran.get_nowait() == home
    found = {one.check: one.detail for one in await doctor.examine(home)}
    assert (found["gauge"], found["tide"]) == ("The gauge answers.", "It opens on 1 item.")


@pytest.mark.parametrize(
    ("package", "holds", "field"),
    [("ajar.commands", "app", "commands"), ("ajar.bot.commands", "COMMANDS", "slash_commands")],
)
def test_every_module_of_commands_is_declared_once(package, holds, field):
    found = pkgutil.walk_packages(importlib.import_module(package).__path__, f"{package}.")
    having = [one.name for one in found if hasattr(importlib.import_module(one.name), holds)]
    declared = [name for feature in features.FEATURES for name in getattr(feature, field)]
    assert sorted(f"{package}.{name}" for name in declared) == sorted(having)


def test_a_command_starts_without_any_heavy_library():
    heavy = {
        "numpy",
        "discord",
        "anthropic",
        "llama_cpp",
        "torch",
        "huggingface_hub",
        "scipy",
        "httpx",
    }
    check = f"import sys, ajar.cli; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", check], text=True) == "set()\n"


def test_the_wheel_holds_one_name_and_a_users_own_modules_are_left_alone(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    assert {p.name.partition("-")[0] for p in (tmp_path / "site").iterdir()} == {"ajar"}

    (tmp_path / "migrations").mkdir()
    (tmp_path / "migrations" / "0099_theirs.sql").write_text("DROP TABLE letters;")
    for name in ("bot", "house", "council", "migrations/__init__"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit('theirs was imported')")
    (tmp_path / "script.py").write_text(
        "import asyncio, sys\n"
        "sys.path.insert(1, 'site')\n"
        "import ajar, ajar.startup.run\n"
        "async def main():\n"
        "    async with ajar.open_house('home') as house:\n"
        "        print(await house.send('Ada', 'Hello.'), 'site' in ajar.__file__)\n"
        "asyncio.run(main())\n"
    )
    assert subprocess.check_output([sys.executable, "script.py"], cwd=tmp_path) == b"1 True\n"
