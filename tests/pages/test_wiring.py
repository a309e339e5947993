import shutil
from pathlib import Path

from ajar.council.seats import SEATS
from ajar.house.audit import record
from ajar.house.channel import Broken, NotConnected
from ajar.house.database import Database
from ajar.house.prompts.write_paths import WritePath
from simulation.scripted import make_nova
from tests.house.command import ajar
from tests.pages.houses import Feed, Read, account_of, live, pages_of, start, text_of

SCATTERED = """
[council]
name = "Vega"
[models.default]
path = "/home/zqoperator/models/small.gguf"
[models.attic]
url = "http://zqattic.example:8080/v1"
name = "/home/zqoperator/big.gguf"
[models.unused]
repo = "zqowner/spare"
[seats]
executive = "attic"
"""


async def test_the_wiring_is_what_last_started_and_not_what_is_set(home, db, model_server):
    home.settings_file.write_text(model_server.toml())
    assert (await ajar("run", "--turns", 1, "--no-wait")).returncode == 0
    home.settings_file.write_text(SCATTERED)
    text = await text_of(db, home, "wiring.html")
    assert "How Nova is wired As recorded when the house last started" in text
    assert (
        "scripted runs behind an address on the house's machine, for 18 seats and Sage. "
        "Its prompts leave the house, with the letters that she opens. "
        "The house cannot tell whether that server keeps them or passes them on."
    ) in text
    assert all(seat.replace("_", " ") in text for seat in SEATS)
    assert "127.0.0.1" not in text


async def test_the_wiring_says_what_leaves_the_machine_and_gives_no_address(home, db, monkeypatch):
    sage = '[models.claude]\napi = "anthropic"\nname = "c"\n[residents.sage]\nmodel = "claude"'
    home.settings_file.write_text(f"{SCATTERED}\n{sage}")
    monkeypatch.setenv("ANTHROPIC_API_KEY", "zqkey")
    page = (await pages_of(db, home))["wiring.html"]
    text = Read(page).text
    assert "How Vega is wired No start is on the record" in text
    assert "small.gguf runs locally, for 17 seats. Its prompts stay in the house" in text
    assert (
        "big.gguf runs on another machine, for 1 seat. "
        "Its prompts leave the house, with the letters that she opens."
    ) in text
    assert "runs at Anthropic, for Sage. Its prompts leave the house." in text
    assert "members' names and messages in the shared channel" in text
    for private in ("zqoperator", "zqattic", "zqowner", "zqkey"):
        assert private not in page


async def test_the_entry_of_a_start_holds_no_path_and_no_address(her_db, home, script):
    home.settings_file.write_text(SCATTERED)
    await start(make_nova(her_db, home, script, settings=home.settings()), home)
    async with her_db.read() as tx:
        (entry,) = await record.entries(tx)
    assert entry.facts["models"]["default"]["model"] == "small.gguf"
    assert "zq" not in str(entry.facts)


async def test_each_door_is_shown_as_it_stood_in_her_last_prompt(her_db, home, script):
    class Shut(Feed):
        async def read(self):
            return self.text

    radio = Shut("radio", Broken("no stick (usb): empty."))
    doors = Feed(text="(x): broken."), Shut("sky", NotConnected("")), radio
    nova = make_nova(her_db, home, script, *doors)
    await start(nova, home)
    await live(nova, "MUTE history", "PASS")
    stood = (await account_of(her_db, home)).wiring.doors
    assert stood.keys() == {channel.name for channel in nova.channels}
    assert stood == {
        "headlines": "ready",
        "sky": "not connected",
        "radio": "broken",
        "history": "muted",
        **dict.fromkeys(("mailbox", "offers", "wire", "house"), "empty"),
    }
    assert "Her last turn had 1 broken door." in await text_of(her_db, home)


async def test_the_doors_are_read_from_a_prompt_that_the_last_release_stored(home):
    shutil.unpack_archive(Path(__file__).parents[1] / "fixtures" / "format-8.zip", home.folder)
    async with Database.open(home.database_file) as db:
        stood = (await account_of(db, home)).wiring.doors
    assert [stood[name] for name in ("mailbox", "house", "offers")] == ["ready", "muted", "empty"]


async def test_every_declared_path_is_listed(db, home):
    text = await text_of(db, home, "wiring.html")
    assert [path for path in WritePath if f"{path.label}{path.carries}" not in text] == []
