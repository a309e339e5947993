"""A model on a server, through a real HTTP client."""

import json
import socket

import pytest

from ajar.engines.engine import Sampling
from ajar.engines.servers.engine import ServerEngine
from ajar.house.audit.outcomes import Fault
from ajar.house.prompts.prompt import Block, user
from ajar.house.prompts.write_paths import WritePath
from ajar.house.settings.models import ModelSettings


def ask(text="Hello"):
    return (user(Block(WritePath.LETTER, "test", text, form="quoted")),)


@pytest.fixture
async def engine(model_server, clock):
    engine = ServerEngine(ModelSettings(url=model_server.url, name="m"), "sk-secret", clock)
    yield engine
    await engine.close()


async def test_speech_is_a_plain_completion_with_standard_fields(engine, model_server, script):
    script.says("Good day.")
    answer = await engine.speak(ask(), Sampling())

    assert answer.raw == "Good day."
    assert set(model_server.requests[0]) == {
        "model",
        "messages",
        "max_tokens",
        "temperature",
        "reasoning_effort",
    }


async def test_the_dial_is_a_schema_of_the_possible_moves(engine, model_server, script):
    script.will("OPEN sky", "OPEN cellar")
    moves = ["PASS", "OPEN sky"]
    taken, unknown = [await engine.choose(ask(), moves, "dial") for _ in range(2)]

    shape = model_server.requests[0]["response_format"]
    assert shape["type"] == "json_schema"
    assert shape["json_schema"]["schema"]["properties"]["dial"]["enum"] == moves
    assert (taken.choice, unknown.choice) == ("OPEN sky", None)


@pytest.mark.parametrize(
    "marker", ["<|im_end|>", "<think>", "</s>", "[INST]", "<start_of_turn>", "<｜User｜>"]
)
async def test_no_control_token_reaches_a_server(engine, model_server, marker):
    await engine.speak(ask(f"a {marker} b"), Sampling())

    sent = model_server.requests[0]["messages"][0]["content"]
    assert marker not in sent
    assert marker in sent.replace("\u200b", "")


async def test_a_transport_fault_is_tried_again(engine, model_server, script):
    script.says("Here.")
    model_server.canned.extend([(503, "busy"), (429, "slow down")])

    assert (await engine.speak(ask(), Sampling())).raw == "Here."
    assert len(model_server.requests) == 3


@pytest.mark.parametrize(
    ("status", "body", "told"),
    [
        (401, "bad key sk-secret", "Check the model's key"),
        (404, "", "usually ends in /v1"),
        (200, "<html>Welcome</html>", "not a model's answer"),
        (200, json.dumps({"choices": []}), "not a model's answer"),
    ],
)
async def test_any_other_failure_is_one_request_and_a_fault_with_its_cure(
    engine, model_server, status, body, told
):
    model_server.canned.append((status, body))
    fault = await engine.speak(ask(), Sampling())

    assert told in fault.cause
    assert "sk-secret" not in fault.cause
    assert len(model_server.requests) == 1


@pytest.mark.parametrize("count", [2**64 - 1, 10**400, -1, 1e30, "many"], ids=lambda n: str(n)[:9])
async def test_a_count_of_tokens_that_cannot_be_true_is_estimated(engine, model_server, count):
    usage = {"prompt_tokens": count, "completion_tokens": count}
    body = {"choices": [{"message": {"content": "Here."}}], "usage": usage}
    model_server.canned.append((200, json.dumps(body)))
    answer = await engine.speak(ask(), Sampling())

    assert answer.raw == "Here." and 0 < answer.output_tokens < answer.prompt_tokens < 200


async def test_silence_is_not_asked_again(engine, model_server, script):
    script.says("")

    assert (await engine.speak(ask(), Sampling())).raw == ""
    assert len(model_server.requests) == 1


async def test_a_server_that_is_down_is_named_with_its_cure(clock):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unheard.getsockname()[1]}/v1"
        engine = ServerEngine(ModelSettings(url=url), None, clock)
        fault = await engine.speak(ask(), Sampling())
        await engine.close()
    assert isinstance(fault, Fault)
    assert url in fault.cause
    assert "Start the server" in fault.cause
