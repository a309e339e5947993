import asyncio
import json

import pytest

from ajar.council.turn.steering import steering_turn
from ajar.house.audit.calls import Occasion
from ajar.house.audit.outcomes import Fault
from ajar.house.audit.why import of_letter, why
from ajar.house.errors import AjarError
from simulation.scripted import play, text_of, write
from tests.house.command import ajar
from tests.pages.houses import cycle


async def explained(db, number, during="turn"):
    async with db.read() as tx:
        return await why(tx, Occasion(during, number))


async def test_the_prompts_are_exactly_those_that_a_server_was_sent(home, db, model_server, script):
    home.settings_file.write_text(model_server.toml() + "[residents.sage]\nenabled = false\n")
    await write(db, "Ada", "Two lines,\n\n  one indented, in 日本語.")
    script.will("OPEN mailbox")
    assert (await ajar("run", "--turns", 2, "--no-wait")).returncode == 0
    shown = json.loads((await ajar("why", 2, "--json")).stdout)["calls"]
    assert [call["purpose"] for call in shown] == ["reply", "thought", "dial"]
    sent = [request["messages"] for request in model_server.requests]
    for call in shown:
        assert [{"role": m["role"], "content": m["content"]} for m in call["prompt"]] in sent


async def test_every_prompt_of_a_cycle_is_as_the_engine_got_it(nova, script):
    script.says("I refuse to joke today.", when="jester")
    known = await explained(nova.db, await cycle(nova), "cycle")
    assert sorted(text_of(prompt) for _, prompt in known.calls) == sorted(script.prompts)
    assert {entry.kind for entry in known.entries} == {"refusal", "cycle"}
    await cycle(nova)
    assert await explained(nova.db, 1, "cycle") == known


async def test_the_raw_output_keeps_what_was_taken_off_her_words(nova, script):
    raw = "<think>hm</think> I will wait.<|im_end|>"
    script.thinks(raw)
    known = await explained(nova.db, await play(nova, "PASS"))
    assert known.as_json()["calls"][0]["raw"] == raw
    assert known.calls[0][0].outcome.text == "I will wait."


async def test_a_fault_is_shown_with_its_second_look_and_never_as_output(nova, script):
    script.thinks(Fault("HTTP 500"))
    known = await explained(nova.db, await play(nova, "PASS"))
    assert "── fault ──\nHTTP 500" in str(known)
    assert "raw output" not in str(known)
    assert known.as_json()["record"][-1]["verdict"] == "broken"


async def test_a_call_that_is_still_running_is_not_called_a_fault(nova, script, db):
    asked, answer, speak = asyncio.Event(), asyncio.Event(), script.speak

    async def slowly(prompt, sampling):
        asked.set()
        await answer.wait()
        return await speak(prompt, sampling)

    script.speak = slowly
    turn = asyncio.create_task(steering_turn(nova))
    await asked.wait()
    known = await explained(db, 1)
    answer.set()
    await turn
    assert "thought: no answer yet" in str(known)
    assert "fault" not in str(known)
    assert known.as_json()["calls"][0]["outcome"] is None


async def test_what_a_model_wrote_cannot_drive_the_terminal(nova, script):
    script.thinks("Look\x1b[2J away")
    await play(nova, "PASS")
    shown = (await ajar("why", 1)).stdout
    assert "Look\\x1b[2J away" in shown
    assert "\x1b" not in shown
    assert "verdict=starved" in shown


@pytest.mark.parametrize("during", ["turn", "cycle", "wake"])
@pytest.mark.parametrize("number", [0, -1, 2, 10**30])
async def test_an_unknown_number_is_named(nova, during, number):
    await play(nova, "PASS")
    with pytest.raises(AjarError, match=f"There is no {during} {number} on the record"):
        await explained(nova.db, number, during)


async def test_the_command_exits_1_for_an_unknown_turn():
    done = await ajar("why", 7, "--json")
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr == "There is no turn 7 on the record.\n"


async def test_a_letter_leads_to_the_turn_that_read_it_and_to_no_other_letter(nova, db):
    await write(db, "Ada", "Zqada.")
    second = await write(db, "Ben", "Zqben.")
    turn = await play(nova, "OPEN mailbox", "PASS")
    sealed = await write(db, "Cara", "Zqcara.")
    shown = (await ajar("why", "--letter", second)).stdout
    assert shown.startswith(f"Turn {turn}\n") and "Zqben." in shown and "Zqada." not in shown
    async with db.read() as tx:
        with pytest.raises(AjarError, match=r"No turn has read letter 3\. It is still sealed"):
            await of_letter(tx, sealed)
        with pytest.raises(AjarError, match="There is no letter"):
            await of_letter(tx, 10**30)
    assert (await ajar("why", turn, "--letter", second)).returncode == 2
