"""`ajar probe model`, on a scripted server."""

import json

import pytest

from ajar.probes import dial
from ajar.probes.cases import read_cases
from tests.house.command import ajar

CALL = {"id": "1", "function": {"name": "read_file", "arguments": '{"name": "kettle.txt"}'}}


@pytest.fixture
def probed(home, model_server):
    async def probed(*name):
        home.settings_file.write_text(model_server.toml("far"))
        done = await ajar("probe", "model", *name, "--json")
        return done, {one["check"]: one for one in json.loads(done.stdout or "[]")}

    return probed


async def test_a_model_that_does_all_four_passes(probed, model_server, script):
    answer = model_server.answer

    def with_tools(request):
        if "tools" not in request or request["messages"][-1]["role"] == "tool":
            return answer(request)
        return 200, json.dumps({"choices": [{"message": {"tool_calls": [CALL]}}]})

    model_server.answer = with_tools
    script.says("Marmalade.", when="The password is marmalade")
    for case in read_cases(dial.WISHES, dial.Case, "")[::10]:
        script.will(f"{(case.verb or 'OPEN').upper()} {case.channel}" if case.channel else "PASS")
    done, found = await probed("far")
    assert done.returncode == 0 and list(found) == ["reply", "dial", "tool call", "context"]


async def test_each_failure_says_what_to_change(probed, script):
    script.says("<|im_start|>assistant Hello.", when="A letter says")
    done, found = await probed("far")
    assert done.returncode == 1 and not any(one["ok"] for one in found.values())
    cures = ["chat template", "JSON schema", "--tool-call-parser", "Lower models.far.context"]
    assert all(cure in one["detail"] for cure, one in zip(cures, found.values(), strict=True))


async def test_a_name_that_is_not_in_the_settings_is_refused(probed):
    done, _ = await probed("near")
    assert done.returncode == 2 and "default, far" in done.stderr
