"""A typed function as a tool: what is advertised, what is let through, and what is committed."""

import enum
from dataclasses import replace
from typing import Literal

import pytest

from ajar.house.audit import verify
from ajar.house.database import Database
from ajar.residents import memory
from ajar.residents.tools.tool import Use, tool
from ajar.residents.wake import recover, wake
from simulation.scripted import write
from tests.council.story import do, entries, rows, sounding
from tests.residents.living import journal, on_server, posts, say, set_up, settled, woken
from tests.residents.mind import use


class Killed(BaseException):
    pass


class Can(enum.Enum):
    TIN = "tin"
    HOSE = "hose"


@tool()
def water(
    warm: bool,
    litres: float,
    beds: list[int],
    cans: list[Can],
    when: Literal["dawn", "dusk"] = "dusk",
    title: str | None = None,
) -> str:
    """Water the beds."""
    return repr((warm, litres, beds, [can.name for can in cans], when, title))


GOOD = {"warm": False, "litres": 1.5, "beds": [1, 2], "cans": ["hose"]}


def having(resident, *tools):
    return replace(resident, tools=[*resident.tools, *tools])


@pytest.mark.parametrize("api", ["anthropic", "openai"])
async def test_a_server_is_told_each_arguments_type_and_the_function_gets_it(home, db, server, api):
    set_up(home, server, api)
    server.will(use("water", **GOOD))
    async with on_server(home, db) as sage:
        await wake(having(sage, water), "clock")
    told = server.requests[0]["tools"][-1]
    told = told.get("function", told)
    assert (told["name"], told["description"]) == ("water", "Water the beds.")
    assert told.get("parameters", told.get("input_schema")) == {
        "type": "object",
        "properties": {
            "warm": {"type": "boolean"},
            "litres": {"type": "number"},
            "beds": {"type": "array", "items": {"type": "integer"}},
            "cans": {"type": "array", "items": {"type": "string", "enum": ["tin", "hose"]}},
            "when": {"type": "string", "enum": ["dawn", "dusk"], "default": "dusk"},
            "title": {"type": "string"},
        },
        "required": ["warm", "litres", "beds", "cans"],
    }
    assert "> (False, 1.5, [1, 2], ['HOSE'], 'dusk', None)" in str(server.requests[1]["messages"])


@pytest.mark.parametrize(
    ("wrong", "told"),
    [
        ({"warm": "tepid"}, "warm: Input should be a valid boolean"),
        ({"litres": "lots"}, "litres: Input should be a valid number"),
        ({"litres": float("nan")}, "litres: Input should be a finite number"),
        ({"beds": 1}, "beds: Input should be a valid array"),
        ({"beds": [1.5]}, "beds.0: Input should be a valid integer"),
        ({"cans": ["jug"]}, "cans.0: Input should be 'tin' or 'hose'"),
        ({"when": "noon"}, "when: Input should be 'dawn' or 'dusk'"),
        ({"warm": None}, "warm: Input should be a valid boolean"),
        ({"use": "x"}, "use: Extra inputs"),
    ],
)
async def test_an_argument_of_the_wrong_type_is_a_tool_error(sage, mind, wrong, told):
    await woken(having(sage, water), use("water", **GOOD | wrong))
    assert mind.results[0].failed and told in str(mind.results[0])


async def test_a_tools_text_is_quoted_cut_to_fit_and_marked_if_it_may_repeat_a_member(
    sage, mind, db
):
    @tool()
    async def echo(text: str) -> str:
        """Echo."""
        return f"{text}\n" * 5000

    await say(db, "hello")
    await woken(
        having(sage, echo), [use("echo", text="a"), use("read_room"), use("echo", text="b")]
    )
    before, _, after = mind.results
    assert str(before).startswith("> a\n> a\n") and "of 10000 characters" in str(before)
    assert [result.blocks[0].from_member for result in (before, after)] == [False, True]


async def test_a_house_words_a_built_in_tool_by_its_template(home, db, mind):
    (folder := home.folder / "templates/residents/tools").mkdir(parents=True)
    (folder / "read_room.txt").write_text("Listen in, {{ name }}.")
    await woken(settled(home, db, mind))
    assert '"name":"read_room","description":"Listen in, Sage."' in mind.prompts[0]


async def test_a_letter_is_stored_while_a_tool_does_its_slow_work(home, sage, db):
    @tool()
    async def slow(use: Use) -> str:
        """Take a while."""
        async with Database.open(home.database_file) as other:
            await write(other, "Ada", "Meanwhile.")
        async with use.commit() as tx:
            await memory.write(tx, use.wake, "after")
        return "Done."

    ended = await woken(having(sage, slow), use("slow"))
    assert [step.failed for step in ended.steps] == [False]
    assert (await rows(db, "SELECT sender FROM letters"), await journal(db)) == (
        [("Ada",)],
        ["after"],
    )


@pytest.mark.parametrize("dies", ["before", "during", "after"])
async def test_a_kill_round_a_tools_commit_ends_the_wake_once_and_runs_nothing_again(
    sage, db, dies
):
    passed = []

    def reach(point):
        passed.append(point)
        if point == dies:
            raise Killed

    @tool()
    async def slow(use: Use) -> str:
        """Take a while."""
        reach("before")
        async with use.commit() as tx:
            await memory.write(tx, use.wake, "found")
            reach("during")
        reach("after")

    sage = having(sage, slow)
    with pytest.raises(Killed):
        await woken(sage, ["One moment.", use("slow")])
    await recover(sage)
    await recover(sage)
    committed = dies == "after"
    assert [(e["outcome"], e["tools"]) for e in await entries(db, "wake")] == [
        ("interrupted", ["slow"])
    ]
    assert await rows(db, "SELECT failed FROM tool_steps") == [(not committed,)]
    assert (passed.count("before"), await posts(db)) == (1, [])
    assert await journal(db) == ["found"] * committed
    await do(db, verify.verify)


async def test_a_tool_that_breaks_is_the_houses_fault_and_writes_nothing(sage, mind, db):
    @tool()
    async def brittle(use: Use, breaks: bool) -> str:
        """Try."""
        async with use.commit() as tx:
            await memory.write(tx, use.wake, "done")
            if breaks:
                raise KeyError("secret detail")
        return "Done."

    await woken(having(sage, brittle), use("brittle", breaks=True), "Odd.")
    assert "fault of the house" in str(mind.results[0]) and "secret" not in mind.prompts[-1]
    assert (await journal(db), await sounding(db)) == ([], ["tool:brittle"])
    await woken(having(sage, brittle), use("brittle", breaks=False))
    assert (await journal(db), await sounding(db)) == (["done"], [])
