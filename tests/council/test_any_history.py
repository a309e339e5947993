"""Whatever happens, in whatever order, the promises hold."""

import random
import re

import pytest

from ajar.council.oversight import force
from ajar.council.rhythm import end_the_unended
from ajar.council.turn.steering import steering_turn
from ajar.house.audit.purposes import spelt
from ajar.house.audit.verify import verify
from ajar.house.prompts.write_paths import WritePath
from simulation.scripted import text_of, write
from tests.council.story import (
    DOWN,
    KIM,
    SAID,
    Actor,
    Shelf,
    asked,
    awake,
    cycle,
    do,
    entries,
    has_said,
    offer,
    rows,
)

EAGER = ("TAKE offers", "OPEN offers", "OPEN mailbox", "SHELVE mailbox", "SEND council")
MOVES = (*EAGER, "PASS", "SKIP mailbox", "OPEN weather", "MUTE weather", "OPEN wire")


class Killed(Exception):
    pass


class Fickle(Actor):
    """Repeats every marker that it reads, moves at random, fails, and is killed in mid-call."""

    def __init__(self, chance):
        super().__init__()
        self.chance = chance
        self.seeds = set()
        self.at("", self._say)

    def _say(self, question):
        # Seats speak at the same time, so each call has dice of its own.
        purpose = spelt(question.purpose, question.line)
        chance = random.Random(f"{self.luck} {question.seat} {purpose} {question.subject}")
        if chance.random() < (0.08 if question.occasion.during == "turn" else 0.01):
            raise Killed
        words = f"{question.purpose} {self.luck} " + " ".join(
            sorted(set(re.findall(r"zq\w+", text_of(question.prompt))))
        )
        said = chance.choice([words.strip()] * 9 + ["", DOWN, "I refuse."])
        if question.purpose == "seed":
            self.seeds.add(said)
        return said

    def next_choice(self):
        options = MOVES if self.weighs else self.options[-1]
        eager = [move for move in options if move in EAGER]
        return self.chance.choice([*sorted(options), *sorted(eager) * 12, DOWN, "FLY"])


async def live(her, db, chance, step):
    her.executive.luck = chance.randrange(10**6)
    match chance.choices(["turn", "letter", "offer", "force", "cycle"], [20, 4, 4, 1, 1.5])[0]:
        case "turn":
            await steering_turn(her)
        case "letter":
            sender = chance.choice(["ada", "ben"])
            await write(db, sender, f"zq{sender} " * chance.choice([1, 1, 2500]))
        case "offer":
            await offer(db, chance.choice([f"Is it {'so ' * step}rare?", "Is it the XK-9?"]), SAID)
        case "force":
            await do(db, force.replace_seed, f"Forced in step {step}?", KIM)
        case "cycle":
            await cycle(her)


@pytest.mark.parametrize(("history", "weighs"), [(0, False), (1, False), (2, True), (3, True)])
async def test_no_block_lacks_a_path_and_no_seed_is_written_but_hers_or_by_force(
    home, clock, db, history, weighs
):
    chance = random.Random(history)
    actor = Fickle(chance)
    actor.weighs = weighs
    async with awake(home, clock, Actor()) as her:
        await has_said(her)
        await offer(db)
    for start in range(0, 48, 12):
        async with awake(home, clock, actor, Shelf()) as her:
            for step in range(start, start + 12):
                await end_the_unended(her)
                try:
                    await live(her, db, chance, step)
                except* Killed:
                    pass
    async with awake(home, clock, actor) as her:
        await end_the_unended(her)

    made = await asked(db)
    assert {block.path for x in made for block in x.blocks} <= {path.label for path in WritePath}
    stored = {x.text for x in made}
    for prompt in set(actor.prompts) - stored:  # in naming a move, it goes on from its own words
        assert weighs and prompt.startswith(tuple(stored)), "the model read an unrecorded prompt"
    senders = dict(await rows(db, "SELECT 'letter ' || id, 'zq' || sender FROM letters"))
    for x in made:
        assert set(re.findall(r"zq\w+", x.text)) <= {senders.get(str(x.call.subject))}
        assert "Traceback" not in x.text and "XK-9" not in x.text

    seeds = await rows(
        db, "SELECT seeds.path, texts.text FROM seeds JOIN texts ON texts.id = seeds.text"
    )

    def planted(path):
        return [text for how, text in seeds if how == path]

    assert seeds[0][0] == "first_seed" and len(planted("first_seed")) == 1
    assert set(planted("seed")) <= actor.seeds - {"", "I refuse."}
    assert planted("forced_seed") == [act["seed"] for act in await entries(db, "force")]
    takes = await rows(db, "SELECT turn FROM dial WHERE move = 'TAKE offers'")
    taken = await rows(db, "SELECT taken_turn, question FROM offers WHERE taken_turn ORDER BY 1")
    assert [(turn,) for turn, _ in taken] == takes
    assert planted("offered_seed") == [question for _, question in taken]
    await do(db, verify)
