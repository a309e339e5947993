"""Hosted services and servers, played by a loopback server that answers as each documents."""

import asyncio
import json

import pytest

from ajar.engines.engine import Sampling
from ajar.engines.reasoning import spoken_part
from ajar.engines.servers.engine import ServerEngine
from ajar.engines.tools import Conversation, Result, Round, ToolSchema
from ajar.house.audit import alarms
from ajar.house.audit.outcomes import Fault
from ajar.house.prompts.prompt import note, system, user
from ajar.house.settings.models import ModelSettings
from simulation.scripted import make_nova, play, stored_prompts

PROMPT = (system(note("Be Nova.")), user(note("Hello.")))
TOOLS = [ToolSchema("look", "Look.", {"type": "object", "properties": {}})]


@pytest.fixture
async def connect(model_server, clock):
    engines = []

    def connect(name="m", **more):
        model = ModelSettings(url=model_server.url, name=name, context=8192, **more)
        engines.append(ServerEngine(model, "sk-secret", clock))
        return engines[-1]

    yield connect
    for engine in engines:
        await engine.close()


def completion(content, ending="stop", **message):
    return {"choices": [{"message": {"content": content, **message}, "finish_reason": ending}]}


def answers(server, *bodies):
    server.canned.extend((200, json.dumps(body)) for body in bodies)


def refuses(server, complain):
    """`complain` gives the text of an HTTP 400 for a request, or nothing."""
    answer = server.answer

    def picky(request):
        if not (complaint := complain(request)):
            return answer(request)
        server.requests.append(request)
        return 400, json.dumps({"error": {"message": complaint}})

    server.answer = picky


@pytest.mark.parametrize(
    ("api", "body", "told"),
    [
        ("openai", {"error": {"code": 502, "message": "Down, sk-secret"}}, "Down, [key]"),
        ("openai", completion("") | {"error": "Provider down"}, "Provider down"),
        ("openai", completion("Dear A", "error"), "(error)"),
        ("openai", completion("Dear A", "abort"), "(abort)"),
        ("openai", {"choices": [{"message": {}, "error": {"message": "Lost"}}]}, "Lost"),
        (
            "anthropic",
            {
                "content": [{"type": "text", "text": "{"}],
                "stop_reason": "schema_enforcement_failed",
            },
            "schema_enforcement_failed",
        ),
    ],
)
async def test_an_error_inside_http_200_is_a_fault(connect, model_server, api, body, told):
    answers(model_server, body)
    fault = await connect(api=api).speak(PROMPT, Sampling())
    assert isinstance(fault, Fault) and told in fault.cause


@pytest.mark.parametrize(
    ("api", "body"),
    [
        ("openai", completion("Hello.", reasoning="Be brief.")),
        ("openai", completion("Hello.", reasoning_content="Be brief.")),
        (
            "openai",
            completion(
                [
                    {"type": "thinking", "thinking": [{"type": "text", "text": "Be brief."}]},
                    {"type": "text", "text": "Hello."},
                ]
            ),
        ),
        (
            "anthropic",
            {
                "content": [
                    {"type": "thinking", "thinking": "Be brief."},
                    {"type": "text", "text": "Hello."},
                ]
            },
        ),
    ],
)
async def test_reasoning_sent_apart_is_kept_and_is_not_her_words(connect, model_server, api, body):
    answers(model_server, body)
    answer = await connect(api=api).speak(PROMPT, Sampling())
    assert "Be brief." in answer.raw and spoken_part(answer.raw) == "Hello."


@pytest.mark.parametrize("message", [{"reasoning": "Let me see"}, {}])
async def test_a_budget_spent_on_thinking_is_an_alarm_and_no_silence(
    connect, model_server, her_db, home, message
):
    answers(model_server, completion("", "length", **message))
    nova = make_nova(her_db, home, connect())
    nova.executive.will = model_server.script.will
    ((call, _),) = await stored_prompts(her_db, await play(nova, "PASS"))
    assert isinstance(call.outcome, Fault) and ("Let me see" in str(call.raw)) == bool(message)
    async with her_db.read() as tx:
        assert "all its tokens on thinking" in (await alarms.sounding(tx))[0].message


@pytest.mark.parametrize(
    "said",
    [
        '{"dial": "OPEN Mailbox"}',
        '```json\n{"dial": "open  mailbox"}\n```',
        '<think>PASS?</think>{"dial": "OPEN mailbox"}',
        "OPEN Mailbox",
    ],
)
async def test_her_move_is_read_however_a_server_spells_it(connect, model_server, said):
    answers(model_server, completion(said))
    answer = await connect().choose(PROMPT, ["PASS", "OPEN mailbox"], "dial")
    assert answer.choice == "OPEN mailbox"


async def test_thinking_is_turned_off_where_it_can_be(connect, model_server):
    await connect().speak(PROMPT, Sampling())
    assert model_server.requests[0]["reasoning_effort"] == "none"


@pytest.mark.parametrize("name", ["o3", "my-deployment"])
async def test_a_reasoning_model_is_asked_without_what_it_refuses(connect, model_server, name):
    def complain(request):
        if "max_tokens" in request:
            return "'max_tokens' is not supported. Use 'max_completion_tokens' instead."
        if request["reasoning_effort"] == "none":
            return "'reasoning_effort' does not support 'none' with this model."
        return "temperature" in request and "'temperature' does not support 0.7 with this model."

    refuses(model_server, complain)
    engine = connect(name)
    for answer in await asyncio.gather(*(engine.speak(PROMPT, Sampling()) for _ in range(3))):
        assert answer.provenance["sampling"] == {"reasoning_effort": "low"}
    model_server.requests.clear()
    await engine.speak(PROMPT, Sampling())
    (request,) = model_server.requests
    assert request["max_completion_tokens"] > 0


async def test_a_model_that_takes_no_effort_at_all_is_sent_none(connect, model_server):
    refuses(
        model_server, lambda r: "reasoning_effort" in r and "Unknown argument: reasoning_effort"
    )
    answer = await connect().speak(PROMPT, Sampling())
    assert answer.provenance["sampling"] == {"temperature": 0.7}


async def test_any_other_bad_request_is_a_fault_at_once(connect, model_server):
    refuses(model_server, lambda _: "The prompt is too long.")
    assert "too long" in (await connect().speak(PROMPT, Sampling())).cause
    assert len(model_server.requests) == 1


async def test_a_tool_call_goes_back_with_its_reasoning_and_signature(connect, model_server):
    signed = {"google": {"thought_signature": "c2ln"}}
    call = {"id": "1", "function": {"name": "look", "arguments": "{}"}, "extra_content": signed}
    answers(
        model_server, completion(None, "tool_calls", tool_calls=[call], reasoning_content="Hm.")
    )
    engine = connect()
    step = await engine.step(Conversation(PROMPT, TOOLS))
    done = Round(step, note("said"), (Result((note("Nothing."),)),))
    await engine.step(Conversation(PROMPT, TOOLS, (done,)))
    said = model_server.requests[1]["messages"][-2]
    assert said["reasoning_content"] == "Hm." and said["tool_calls"][0]["extra_content"] == signed


async def test_a_model_that_cannot_be_forced_is_asked_and_the_record_says_so(connect, model_server):
    refuses(model_server, lambda r: "tool_choice" in r and "tool_choice: any is not supported")
    answers(model_server, {"content": [{"type": "text", "text": "Hello."}]})
    step = await connect(api="anthropic").step(Conversation(PROMPT, TOOLS, forced=True))
    assert (step.text, step.provenance["tool_choice"]) == ("Hello.", "refused by the server")
