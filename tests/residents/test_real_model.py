"""A resident on SmolLM2-135M-Instruct, in this process and through the command line."""

import asyncio
import shutil

import pytest

from ajar import consulting
from ajar.housing import housed
from ajar.settings import checked_settings
from ajar.wiring import Plan, run_house
from engines.loading import loaded
from tests.council.story import do, entries

pytestmark = pytest.mark.model


def runs_on(home, file):
    model = f'[models.default]\npath = "{file}"\ntemperature = 0\n'
    home.settings_file.write_text(model + "[residents.sage]\nsteps_per_wake = 1\n")


async def test_a_file_replaced_in_place_is_a_change_of_model(home, db, tiny, tmp_path):
    file = shutil.copyfile(tiny, tmp_path / "model.gguf")
    runs_on(home, file)
    await run_house(home, Plan(turns=0))
    settings = checked_settings(home)
    async with loaded(home, settings, ["default"], {"default": file}, db.clock) as models:
        sage = housed(home, settings, "sage", db, models["default"])
        await do(db, consulting.notice_changes_to, sage)
    assert await entries(db, "change") == []

    def alter():
        with file.open("ab") as stream:
            stream.write(bytes(32))

    await asyncio.to_thread(alter)
    await run_house(home, Plan(turns=0))
    assert [(e["resident"], e["changed"]) for e in await entries(db, "change")] == [
        ("Nova", ["model"]),
        ("Sage", ["model"]),
    ]
