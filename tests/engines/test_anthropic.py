"""The Anthropic engine, through the real SDK against a loopback server."""

from dataclasses import replace

import pytest

from ajar.council import seats
from ajar.council.turn.steering import steering_turn
from ajar.engines.engine import Sampling
from ajar.engines.loading import loaded
from ajar.house.audit.outcomes import Fault
from ajar.house.errors import UsageError
from ajar.house.prompts.picture import Picture
from ajar.house.prompts.prompt import note, system, user
from ajar.residents.wake import wake
from simulation.scripted import make_nova
from tests.council.story import rows
from tests.residents.living import on_server, set_up
from tests.residents.mind import KEY, Raw, serving

PROMPT = system(note("Be brief.")), user(note("Hello."))


@pytest.fixture
def server():
    with serving() as running:
        yield running


@pytest.fixture
async def claude(home, server, clock):
    set_up(home, server, "anthropic")
    async with loaded(home, home.settings(), ["far"], {}, clock) as models:
        yield models["far"]


def seated(her_db, home, model):
    nova = make_nova(her_db, home, model.engine)
    return type(nova)(**vars(nova) | {"seats": dict.fromkeys(seats.SEATS, model)})


async def test_novas_executive_can_think_and_turn_the_dial_on_it(her_db, home, server, claude):
    server.will("I have had enough of the past.", '{"dial": "MUTE history"}')
    await steering_turn(seated(her_db, home, claude))
    thought, dial = server.requests
    assert "MUTE history" in dial["output_config"]["format"]["schema"]["properties"]["dial"]["enum"]
    assert dial["messages"][-1]["role"] == "user" and "temperature" not in thought
    assert await rows(her_db, "SELECT move FROM dial") == [("MUTE history",)]
    assert KEY in str(server.headers[0])


@pytest.mark.parametrize(
    ("section", "told"),
    [
        ('api = "anthropic"\nname = "c"', "needs input_price and output_price"),
        ('url = "https://127.0.0.1/v1"\nkey_env = "K"', "needs input_price and output_price"),
        ('url = "http://127.0.0.1/v1"\ndaily_dollars = 0.0001', "daily_dollars needs input_price"),
    ],
)
async def test_a_ceiling_needs_a_real_price(home, clock, section, told):
    home.settings_file.write_text(f"[models.far]\n{section}")
    with pytest.raises(UsageError, match=told):
        async with loaded(home, home.settings(), ["far"], {}, clock):
            pass


async def test_a_classifiers_stop_is_a_fault_and_not_her_no(server, claude):
    server.will(Raw(200, {"content": [{"type": "text", "text": "I"}], "stop_reason": "refusal"}))
    answer = await claude.engine.speak(PROMPT, Sampling())
    assert isinstance(answer, Fault) and "classifier" in answer.cause


@pytest.mark.parametrize("stop", ["max_tokens", "pause_turn"])
async def test_an_answer_that_was_stopped_short_is_marked_as_cut(server, claude, stop):
    server.will(Raw(200, {"content": [{"type": "text", "text": "So"}], "stop_reason": stop}))
    answer = await claude.engine.speak(PROMPT, Sampling())
    assert (answer.raw, answer.cut) == ("So", True)


async def test_thinking_goes_back_unchanged_and_the_cache_is_paid_for_at_its_own_rates(
    home, db, server
):
    set_up(home, server, "anthropic", input_price=10.0, output_price=50.0)
    thinking = {"type": "thinking", "thinking": "Hm.", "signature": "abc"}
    call = {"type": "tool_use", "id": "t1", "name": "nothing", "input": {}}
    usage = {"input_tokens": 100, "output_tokens": 10}
    blank = {"type": "text", "text": "\n"}
    server.will(
        Raw(
            200,
            {
                "content": [thinking, blank, call],
                "usage": usage | {"cache_creation_input_tokens": 1000},
            },
        ),
        Raw(200, {"content": [], "usage": usage | {"cache_read_input_tokens": 1000}}),
    )
    async with on_server(home, db) as sage:
        assert (await wake(sage, "clock")).ending == "silent"
    said, results = server.requests[1]["messages"][-2:]
    assert said["content"] == [thinking, call] and results["content"][0]["is_error"]
    assert server.requests[0]["system"][-1]["cache_control"]["ttl"] == "1h"
    ((dollars,),) = await rows(db, "SELECT dollars FROM spend")
    assert dollars == pytest.approx((2100 + 200) * 10e-6 + 20 * 50e-6)


async def test_a_missing_key_is_an_error_that_says_where_it_goes(home, server, clock):
    set_up(home, server, "anthropic")
    home.secrets_file.unlink()
    with pytest.raises(UsageError, match=r"ANTHROPIC_API_KEY.*\.env"):
        async with loaded(home, home.settings(), ["far"], {}, clock):
            pass


async def test_a_picture_goes_in_its_own_form_between_the_words_around_it(server, claude):
    picture = Picture("image/png", "AAAA", 256)
    server.will("A tree.")
    blocks = note("Look."), replace(note("Picture 1"), picture=picture), note("Reply.")
    await claude.engine.speak((user(*blocks),), Sampling())
    assert server.requests[0]["messages"][0]["content"] == [
        {"type": "text", "text": "Look."},
        {"type": "text", "text": "Picture 1"},
        {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "AAAA"}},
        {"type": "text", "text": "Reply."},
    ]
