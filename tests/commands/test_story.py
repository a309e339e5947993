"""`ajar story`, and `--since`."""

import json
import time

import pytest

from ajar.council.oversight import force
from ajar.doors import story
from ajar.house.clock import start_of_span
from ajar.house.errors import UsageError
from ajar.residents import room
from ajar.residents.wake import wake
from simulation import stories
from simulation.gossip import gossiping
from tests.council.story import KIM, Actor, cycle, do
from tests.council.test_diary import PAGE, diarist
from tests.house.command import ajar


async def test_the_story_is_in_order_and_since_leaves_out_what_is_older(her_db, home, clock):
    her = diarist(her_db, home, Actor())
    for n, ago in ((1, 10 * 86_400), (2, 600)):
        clock.advance(time.time() - ago - clock.now())
        her.executive.at("answer", f"Answer {n}.")
        her.executive.at("seed", f"Seed {n}?")
        await cycle(her)
    await do(her_db, force.replace_seed, "Forced?", KIM)

    async with her_db.read() as tx:
        whole = await story.since(tx, her.settings, 0)
    assert [one.text for one in whole] == [
        *(her.settings.council.first_seed, "Answer 1.", PAGE),
        *("Seed 1?", "Answer 2.", PAGE, "Seed 2?", "Forced?"),
    ]
    assert "forced" in whole[-1].heading
    lately = json.loads((await ajar("story", "--since", "7d", "--json")).stdout)
    assert [one["kind"] for one in lately] == ["seed", "cycle", "diary", "seed", "seed"]
    assert lately[0]["at"].endswith("Z") and lately[0]["text"] == "Seed 1?"
    recorded = json.loads((await ajar("audit", "--kind=cycle", "--since=7d", "--json")).stdout)
    assert [entry["cycle"] for entry in recorded] == [2]


async def test_it_holds_a_residents_post_but_not_her_answer_to_one_member(home, db):
    with gossiping() as server:
        home.settings_file.write_text(server.toml())
        async with stories.sage(home, db) as sage:
            public = await wake(sage, "clock")
            said = room.Said("1", "discord:1", "Ada", db.clock.now(), "zq", "sage", private=True)
            await do(db, room.hear, said)
            assert (await wake(sage, "clock")).text
    async with db.read() as tx:
        told = await story.since(tx, home.settings(), 0)
    assert [(one.kind, one.heading, one.text) for one in told] == [("wake", "Sage", public.text)]


@pytest.mark.parametrize("wrong", ["", "7", "-1d", "d", "7 days", "1e9d", "nand", "٧d"])
def test_a_span_that_is_not_one_is_refused(wrong):
    with pytest.raises(UsageError, match="such as 12h or 7d"):
        start_of_span(wrong, 0)


def test_a_span_may_be_a_fraction_or_longer_than_time():
    assert [start_of_span(span, 10_000) for span in ("1.5h", "999999999999w")] == [4600, 0]
