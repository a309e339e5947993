"""`about`, `language` and `timezone`, in a whole house on a scripted server."""

import re

import pytest

from ajar.house.errors import UsageError
from ajar.residents.wake import wake
from ajar.startup.run import Plan, run_house
from simulation import stories
from simulation.scripted import write
from tests.council.story import asked, entries
from tests.startup.test_templates import put

ABOUT = "You live with {{ astronomers }}."


async def test_her_character_and_language_need_no_template_and_outlast_an_overridden_one(
    home, db, script, model_server
):
    council = f'[council]\nlanguage = "de"\nabout = "{ABOUT}"\n'
    home.settings_file.write_text(model_server.toml() + council)
    for name in ("nova", "council", "correspondent", "roles/poet"):
        put(home, f"council/{name}.txt", "The operator's own words.")
    await write(db, "Ada", "Bonjour !")
    script.will("OPEN mailbox")
    await run_house(home, Plan(turns=2, wait=False))

    spoken = [one for one in await asked(db) if one.occasion.during != "wake"]
    assert {"thought", "voice", "weave", "seed", "reply"} <= {x.call.purpose for x in spoken}
    for one in spoken:
        assert ABOUT in one.text
        if one.call.purpose != "dial":  # whose answer is a move, in no language
            assert ("German (Deutsch)" in one.text) == (one.call.purpose != "reply")


async def test_a_resident_has_her_own_about_whatever_her_template(home, db, model_server):
    toml = f'[council]\nabout = "Hers alone."\n[residents.sage]\nabout = "{ABOUT}"\n'
    home.settings_file.write_text(model_server.toml() + toml)
    put(home, "residents/role.txt", "Be brief.")
    async with stories.sage(home, db) as sage:
        assert sage.role().text == f"Be brief.\n\n{ABOUT}"


@pytest.mark.parametrize(
    ("toml", "whose"),
    [
        ('[council]\nlanguage = "pt_BR"', "council"),
        ('[council]\nabout = "New."', "council"),
        ('[residents.sage]\nabout = "New."', "sage"),
    ],
)
async def test_each_is_a_change_to_her_prompts(home, db, model_server, toml, whose):
    for more in ("", toml):
        home.settings_file.write_text(model_server.toml() + more)
        await run_house(home, Plan(turns=0))
    (change,) = await entries(db, "change")
    assert (change["section"], change["changed"]) == (whose, ["prompts"])


@pytest.mark.parametrize("wrong", ['"German"', '"xx"', '""', '"und"', '"root"', '"../de"', "7"])
def test_a_wrong_language_is_an_error_that_names_the_key(home, wrong):
    home.settings_file.write_text(f"[council]\nlanguage = {wrong}")
    with pytest.raises(UsageError, match=r"council\.language: "):
        home.settings()


async def test_every_time_that_she_or_a_resident_is_shown_is_in_the_houses_zone(
    home, db, script, model_server
):
    toml = '[council]\ntimezone = "Asia/Tokyo"\n[senses]\nlatitude = 35.7\nlongitude = 139.7\n'
    home.settings_file.write_text(model_server.toml() + toml + "weather = false\n")
    await write(db, "Ada", "Hello.")
    script.will("SCAN mailbox", "OPEN sky", "OPEN mailbox")
    await run_house(home, Plan(turns=4, wait=False))
    async with stories.sage(home, db) as sage:
        await wake(sage, "clock")

    zones = {}
    for one in await asked(db):
        zones.setdefault(one.call.purpose, []).extend(re.findall(r"\d\d:\d\d ([A-Z]{3})", one.text))
    assert [set(zones[purpose]) for purpose in ("thought", "reply", "step")] == [{"JST"}] * 3
