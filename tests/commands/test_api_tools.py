"""Tools, settings and events for programs and packages."""

import asyncio
import sys
import threading
import tomllib
from pathlib import Path

import pytest
import tomli_w

import ajar
from ajar.features import plugins
from ajar.residents.tools import added
from ajar.senses.outside import outside_channels
from tests.residents.mind import serving, use

EXAMPLE = Path(__file__).parents[2] / "examples" / "garden_tool"


@pytest.fixture
def server(home):
    with serving() as running:
        tables = {
            "models": {"default": running.section("openai", context=8192)},
            "residents": {"wren": {}},
            "plugins": {"garden": {"hemisphere": "south", "residents": ["sage"]}},
        }
        home.settings_file.write_text(tomli_w.dumps(tables))
        home.secrets_file.write_text("GARDEN_KEY=zqgarden\nANTHROPIC_API_KEY=zqhouse\n")
        yield running


@pytest.fixture
async def house(home, server):
    async with ajar.open_house(home.folder) as opened:
        yield opened


@pytest.fixture
def install(tmp_path, monkeypatch):
    def install(entry_points, **modules):
        (info := tmp_path / "site" / "garden-1.dist-info").mkdir(parents=True)
        (info / "METADATA").write_text("Name: garden\nVersion: 1\n")
        (info / "entry_points.txt").write_text(entry_points)
        for name, text in modules.items():
            (info.parent / f"{name}.py").write_text(text)
        monkeypatch.syspath_prepend(info.parent)

    return install


def offered(server):
    return {tool["function"]["name"]: tool["function"] for tool in server.requests[-1]["tools"]}


def results(server):
    return [m["content"] for m in server.requests[-1]["messages"] if m["role"] == "tool"]


async def test_a_typed_function_is_a_tool_of_the_residents_named_for_it(house, server):
    def water(bed: int, litres: float = 2) -> dict[str, float]:
        """Water one bed."""
        return {"bed": bed, "litres": litres}

    @house.add_tool
    async def weed() -> None:
        """Weed the garden."""

    house.add_tool(water, residents=["sage"])
    server.will([use("water", bed=3), use("water", bed="all"), use("weed")], "It is done.")
    woken = await house.wake(say="Please see to the garden.")
    assert (woken["text"], woken["tool_calls"]) == ("It is done.", ["water", "water", "weed"])
    assert offered(server)["water"]["description"] == "Water one bed."
    assert offered(server)["water"]["parameters"]["required"] == ["bed"]
    watered, refused, weeded = results(server)
    assert (watered, weeded) == ('> {"bed":3,"litres":2}', "> Done.") and "Error: bed" in refused
    await house.wake("wren")
    assert offered(server).keys() & {"water", "weed"} == {"weed"}


async def test_a_running_house_offers_it_and_says_so_in_its_wiring(home, server):
    home.settings_file.write_text(
        f"{home.settings_file.read_text()}\n[residents.sage]\nwake_seconds = 0.2"
    )
    server.habit = lambda request: use("ring") if "tools" in request else "PASS"
    rung = threading.Event()

    def ring() -> None:
        """Ring the bell."""
        rung.set()

    async with ajar.open_house(home.folder) as house:
        house.add_tool(ring)
        run = asyncio.create_task(house.run())
        await anext(house.events("wake"))
        run.cancel()
        await asyncio.wait([run])
        assert rung.is_set() and (await house.audit("start"))[0]["python_tools"] == ["ring"]


async def test_a_tool_that_fails_exits_or_blocks_is_only_a_tool_error(house, server, monkeypatch):
    monkeypatch.setattr(added, "RUN_SECONDS", 1)
    release = threading.Event()

    @house.add_tool
    async def dig(how: str) -> None:
        """Dig."""
        if how == "refuse":
            raise ajar.AjarError("The ground is frozen.")
        release.wait() if how == "block" else sys.exit("zqdetail")

    server.will([use("dig", how=how) for how in ("refuse", "exit", "block")], "Never mind.")
    assert (await house.wake())["text"] == "Never mind."
    release.set()
    refused, exited, blocked = results(server)
    assert "> The ground is frozen." in refused and "no answer in 1 s" in blocked
    assert "fault of the house's" in exited and "zq" not in exited


def undescribed(bed: int): ...


def untyped(bed):
    """Water."""


def starred(*beds: int):
    """Water."""


def unsayable(bed: threading.Thread):
    """Water."""


def read_room():
    """Read."""


@pytest.mark.parametrize(
    ("function", "residents", "told"),
    [
        (undescribed, None, "needs a docstring"),
        (untyped, None, "bed must be an ordinary parameter with a type"),
        (starred, None, "beds must be an ordinary parameter"),
        (unsayable, None, "unsayable cannot be a tool"),
        (read_room, None, "named read_room already"),
        (lambda: None, None, "plain name"),
        (read_room, ["nova"], "a list from: sage, wren"),
        (read_room, "sage", "a list from"),
    ],
)
async def test_a_function_that_cannot_be_a_tool_is_refused_at_once(
    house, function, residents, told
):
    with pytest.raises(ajar.AjarError, match=told):
        house.add_tool(function, residents=residents)


async def test_the_example_package_reads_its_settings_beside_a_broken_one(
    home, house, server, install
):
    declared = tomllib.loads((EXAMPLE / "pyproject.toml").read_text())["project"]["entry-points"]
    lines = [f"{name} = {value}" for name, value in declared["ajar.tools"].items()]
    install(
        "\n".join(["[ajar.tools]", *lines, "shed = no_such_module:hoe"]),
        garden_tool=(EXAMPLE / "garden_tool.py").read_text(),
    )
    server.will(use("sowing_month", crop="garlic"))
    await house.wake()
    assert results(server) == ["> Sow garlic in month 4."]
    assert list(offered(server)["sowing_month"]["parameters"]["properties"]) == ["crop"]
    await house.wake("wren")
    assert "sowing_month" not in offered(server)

    checks = plugins.FEATURE.checks(home, home.settings())
    assert await checks["tool garden"]() == "It is offered as sowing_month."
    with pytest.raises(ajar.AjarError, match="No module named 'no_such_module'"):
        await checks["tool shed"]()


async def test_a_plugin_reads_its_secret_from_the_env_file_but_not_the_houses(home, house, install):
    install(
        "[ajar.channels]\ngarden = garden_channel:Garden\n",
        garden_channel="import ajar\n"
        "class Garden:\n"
        "    name = about = 'garden'\n"
        "    def __init__(self, plugin): self.plugin = plugin\n"
        "    async def read(self):\n"
        "        told = self.plugin.settings['hemisphere'], self.plugin.secret('GARDEN_KEY')\n"
        "        return ajar.Empty(' '.join(told))\n",
    )
    (channel,) = outside_channels(home, home.settings(), [])
    assert await channel.read() == ajar.Empty("south zqgarden")
    assert (house.plugin("shed").settings, house.plugin("shed").secret("SHED_KEY")) == ({}, None)
    with pytest.raises(ajar.AjarError, match="house's own keys"):
        house.plugin("garden").secret("anthropic_api_key")


async def test_events_come_in_order_from_the_call_on_whoever_causes_them(home, house, monkeypatch):
    monkeypatch.setattr("ajar.api.EVENTS_AT_ONCE", 2)
    await house.send("Ada", "Before.")
    letters, wakes = house.events("letter"), house.events("wake")
    async with ajar.open_house(home.folder) as other:
        sent = [await other.send("Ada", f"Zqletter {n}.") for n in range(5)]
        await other.wake()
    seen = [await anext(letters) for _ in sent]
    assert [event["letter"] for event in seen] == sent and "Zq" not in str(seen)
    assert (await anext(wakes))["actor"] == "Sage"
    assert await anext(house.events(after=seen[0]["seq"])) == seen[1]
    with pytest.raises(ajar.AjarError, match="no kind turns"):
        house.events("turns")
