"""`ajar.toml` and `.env`, as people write them."""

import re
from pathlib import Path

import pytest

from ajar.council import seats
from ajar.features import checked_settings
from ajar.house.errors import UsageError
from ajar.house.settings import Settings
from ajar.house.settings.section import Section
from ajar.senses.catalog import SensesSettings

DOCS = Path(__file__).parents[2] / "docs"


def test_an_empty_folder_has_every_default(home):
    settings = checked_settings(home)
    assert settings.models["default"].repo == "HuggingFaceTB/SmolLM3-3B"
    assert (settings.rhythm.steering_seconds, settings.rhythm.deep_seconds) == (60, 900)


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("[rhythm]\nsteering_second = 5", "rhythm.steering_second is not a setting"),
        ("[rhythm]\nsteering_seconds = 0", "rhythm.steering_seconds"),
        ("[rhythm]\nsteering_seconds = true", "rhythm.steering_seconds"),
        ("[rhythm]\ndeep_seconds = inf", "rhythm.deep_seconds"),
        ('[models.a]\nrepo = "a/b"\npath = "c"', "models.a: needs exactly one of"),
        ('[models.a]\nurl = "localhost:8080"', "models.a.url"),
        ('[seats]\nexecutive = "big"', "seats.executive: there is no [models.big]"),
        ('[seats]\nboss = "default"', "seats.boss is not a seat"),
        ("[rhythm\n", "is not valid TOML"),
        ("a = " + "[" * 5000, "nests its values too deeply"),
    ],
    ids=lambda value: value[:30],
)
def test_a_wrong_setting_is_an_error_that_names_it(home, text, named):
    home.settings_file.write_text(text)
    with pytest.raises(UsageError, match=re.escape(named)):
        checked_settings(home)


def test_a_file_saved_on_windows_reads_the_same(home):
    home.settings_file.write_bytes('\ufeff[council]\r\nname = "Zoë"\r\n'.encode())
    home.secrets_file.write_bytes('\ufeffDISCORD_TOKEN = "a.b.c" \r\n'.encode())
    assert (home.settings().council.name, home.secret("DISCORD_TOKEN")) == ("Zoë", "a.b.c")

    home.settings_file.write_text('[council]\nname = "Zoë"\n', "utf-16")
    with pytest.raises(UsageError, match="Save it again as UTF-8"):
        home.settings()


@pytest.mark.parametrize(
    "text",
    ["discord_token=a.b", "export Discord_Token = 'a.b'", "DISCORD_TOKEN=\ndiscord_token=a.b"],
)
def test_a_secrets_name_may_be_typed_in_any_case(home, text):
    home.secrets_file.write_text(text)
    assert home.secret("DISCORD_TOKEN") == "a.b"


@pytest.mark.parametrize("line", ["DISCORD_TOKEN: zq.b", "zq.b", "DISCORD TOKEN=zq.b"])
def test_a_line_that_sets_nothing_is_named_and_not_repeated(home, line):
    home.secrets_file.write_text(f"# The bot\n\n{line}\n")
    with pytest.raises(UsageError, match=r"Line 3 of .* NAME=value") as error:
        home.secret("DISCORD_TOKEN")
    assert "zq.b" not in str(error.value)


def test_a_seat_takes_its_own_model_then_its_triangles_then_the_default():
    models = {name: {"path": f"{name}.gguf"} for name in ("a", "b")}
    assigned = seats.assign(Settings(models=models, seats={"play": "a", "poet": "b"}))

    assert len(assigned) == 18
    assert [assigned[s] for s in ("poet", "jester", "play_integrator", "weaver")] == [
        "b",
        "a",
        "a",
        "default",
    ]


def test_the_manual_names_every_setting():
    manual = "".join(page.read_text() for page in DOCS.glob("*.md"))
    keys = {
        key
        for section in (*Section.__subclasses__(), SensesSettings)
        for key in section.model_fields
    }
    assert {key for key in keys if not re.search(rf"[`\[.]{key}[`\].]", manual)} == set()
