"""A resident on SmolLM2-135M-Instruct, in this process and through the command line."""

import asyncio
import json
import shutil

import pytest

from ajar.engines.loading import loaded
from ajar.features import checked_settings, residents
from ajar.features.feature import Context
from ajar.startup import setup_changes
from ajar.startup.run import Plan, run_house
from tests.council.story import do, entries
from tests.residents.living import ajar, journal

pytestmark = pytest.mark.model


def runs_on(home, file):
    model = f'[models.default]\npath = "{file}"\ntemperature = 0\nthreads = 1\n'
    home.settings_file.write_text(model + "[residents.sage]\ndaily_steps = 0\n")


async def test_ajar_wake_runs_a_local_model_and_prints_what_the_record_holds(home, db, tiny):
    runs_on(home, tiny)
    code, out, err = await ajar("wake", "--say", "Say hello in one sentence.", "--json")
    assert code == 0, err
    told, (recorded,) = json.loads(out), await entries(db, "wake")
    assert (told["outcome"], told["tool_calls"]) == (recorded["outcome"], recorded["tools"])
    assert told["to"] == "journal" and await journal(db) == [told["text"]]
    calls = json.loads((await ajar("why", "1", "--wake", "--json"))[1])["calls"]
    assert "> Say hello in one sentence." in calls[0]["prompt"][1]["content"]
    assert told["text"] == calls[-1]["raw"].strip()


async def test_a_file_replaced_in_place_is_a_change_of_model(home, db, tiny, tmp_path):
    file = shutil.copyfile(tiny, tmp_path / "model.gguf")
    runs_on(home, file)
    await run_house(home, Plan(turns=0))
    settings = checked_settings(home)
    async with loaded(home, settings, ["default"], {"default": file}, db.clock) as models:
        sage = residents.resident(Context(home, settings, db, models), "sage")
        await do(db, setup_changes.notice_changes_to, sage)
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
