"""The commands on llama.cpp and SmolLM2-135M-Instruct."""

import json
from dataclasses import asdict

import pytest
from typer.testing import CliRunner

from ajar import open_house
from ajar.commands.measuring import probe
from ajar.council.seats import SEATS
from ajar.engines.llama.jobs import Speech
from ajar.probes.bench import bench

pytestmark = pytest.mark.model


@pytest.fixture(autouse=True)
def on_the_tiny_model(home, tiny):
    model = f'[models.default]\npath = "{tiny}"\ncontext = 2048\nthreads = 1\n'
    home.settings_file.write_text(model)


@pytest.fixture
def briefly(monkeypatch):
    """Left alone, so small a model often talks until its context is full."""

    def speech(steps, dice, room, **more):
        return Speech(steps, dice, room if dice.grammar else 16, **more)

    monkeypatch.setattr("ajar.engines.llama.engine.Speech", speech)


async def test_a_steering_turn_and_a_deep_cycle_run_with_a_letter_sealed(ajar, home, briefly):
    async with open_house(home.folder) as house:
        await house.send("Ada", "The quinces are ripe.")
        await house.run(cycles=1, wait=False)

    turn, cycle = ajar.json("why", "1"), ajar.json("why", "1", "--cycle")
    assert turn["calls"][0]["purpose"] == "thought"
    assert {call["seat"] for call in cycle["calls"]} == set(SEATS)
    outcomes = [call["outcome"] for call in turn["calls"] + cycle["calls"]]
    assert "fault" not in outcomes and outcomes.count("spoke") > len(SEATS) / 2
    assert "Ada" in json.dumps(turn)
    assert "quinces are ripe" not in json.dumps([turn, cycle])
    assert ajar("audit", "verify").returncode == 0


def test_probe_dial_scores_her_move_against_the_label_and_leaves_the_house_alone(
    ajar, home, tmp_path
):
    """One wish under every label, so exactly one is followed, whatever the model makes of it."""
    channels = "mailbox powerline weather headlines sky journal culture history offers doorstep"
    labels = [*channels.split(), "wire", "house", None]
    cases = tmp_path / "cases.jsonl"
    cases.write_text(
        "\n".join(json.dumps({"wish": "Is it raining?", "channel": c}) for c in labels)
    )

    result = ajar.json("probe", "dial", "--cases", str(cases))

    assert (result["cases"], result["followed"], len(result["missed"])) == (13, 1, 12)
    assert not home.database_file.exists()


def test_a_model_that_fails_ajars_own_wishes_is_remembered_as_unproven(ajar, tmp_path, monkeypatch):
    (tmp_path / "few.jsonl").write_text(
        "\n".join(json.dumps({"wish": "Is it raining?", "channel": c}) for c in ("sky", "wire"))
    )
    monkeypatch.setattr("ajar.probes.dial.WISHES", tmp_path / "few.jsonl")
    done = CliRunner().invoke(probe.app, ["dial"])
    assert "has not passed" in str(done.exception)
    (entry,) = ajar.json("audit", "--kind", "probe")
    assert (entry["passed"], len(entry["weights"])) == (False, 64)


def test_a_file_with_no_case_is_refused_before_a_model_is_loaded(ajar, tmp_path):
    (tmp_path / "cases.jsonl").write_text("\n")
    done = ajar("probe", "dial", "--cases", str(tmp_path / "cases.jsonl"))
    assert done.returncode == 2
    assert "holds no case" in done.err


async def test_bench_counts_a_cycles_tokens_once_where_seats_share_them(home, briefly):
    took = asdict(await bench(home, home.settings(), None))
    assert took["output_tokens"] < took["distinct_tokens"]
    assert took["distinct_tokens"] < took["prompt_tokens"] + took["output_tokens"]
    assert took["peer_seconds"] is None


def test_bench_refuses_a_peer_that_is_no_llama_server(ajar, model_server):
    done = ajar("bench", "--peer-url", model_server.url)
    assert done.returncode == 1
    assert "No llama-server answers" in done.err
