"""How much of what a question needs is in her real reply prompt, and how long recall takes.

python -m benchmarks.recall evidence FOLDER    (LoCoMo conversations, as conv-*.json)
python -m benchmarks.recall speed FOLDER [EXCHANGES]

The houses are scratch ones. A script writes her replies and opens her mailbox.
"""

import asyncio
import json
import sys
import tempfile
import time
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from itertools import cycle, islice, zip_longest
from pathlib import Path

import numpy as np

from ajar.council.mail.remembering import remember
from ajar.engines import encoder
from ajar.house.database import Database
from ajar.house.home import Home
from ajar.mailbox import recall, shelf
from simulation.clock import FakeClock
from simulation.scripted import Script, make_nova, play, write


@asynccontextmanager
async def scratch_house():
    with tempfile.TemporaryDirectory() as folder:
        home = Home.find(folder)
        async with Database.open(home.database_file, FakeClock(), hers=True) as db:
            yield make_nova(db, home, Script(context=8192))


def exchanges_in(conversation):
    """Each day's turns in pairs. She has to say something to the last of an odd number."""
    for day in conversation["days"]:
        at = datetime.strptime(day["date"], "%I:%M %p on %d %B, %Y").replace(tzinfo=UTC)
        said = [turn["text"] for turn in day["turns"]]
        for body, reply in zip_longest(said[::2], said[1::2], fillvalue="Bye for now."):
            yield at.timestamp(), body, reply


async def correspond(nova, body, reply):
    """Returns the prompt in which she answered."""
    prompts = []
    nova.executive.rules.clear()
    nova.executive.replies(lambda prompt: prompts.append(prompt) or reply)
    letter = await write(nova.db, "Ada", body, private=True)
    await play(nova, "OPEN mailbox", "PASS")
    return letter, prompts[0]


async def index(db, encode):
    """What the running house does in the background."""
    while await recall.INDEX.add_words(db) or await recall.INDEX.add_meaning(db, encode, 5000):
        pass


async def found_in(conversation):
    """For each question: the turns found, the turns needed, and the prompt's length."""
    texts = {turn["id"]: turn["text"] for day in conversation["days"] for turn in day["turns"]}
    results = []
    async with scratch_house() as nova:
        for nova.db.clock.wall, body, reply in exchanges_in(conversation):
            await correspond(nova, body, reply)
        await index(nova.db, encoder.encode)
        nova.db.clock.advance(24 * 3600)
        for question in conversation["questions"]:
            letter, prompt = await correspond(nova, question["question"], "Let me think.")
            async with nova.db.write() as tx:  # so that no question is remembered in the next
                await tx.run("DELETE FROM replies WHERE letter = ?", letter)
            unquoted = prompt.replace("\n> ", "\n")
            needed = [texts[turn].strip() for turn in question["evidence"]]
            results.append((sum(text in unquoted for text in needed), len(needed), len(prompt)))
    return results


def report(name, results):
    found, needed, lengths = np.array(results).T
    print(
        f"{name}: {len(results)} questions, {np.mean(found / needed):.1%} of a question's evidence"
        f" ({found.sum() / needed.sum():.1%} of all), longest prompt {lengths.max():,}"
    )


async def evidence(conversations):
    results = []
    for name, conversation in conversations.items():
        report(name, found := await found_in(conversation))
        results += found
    report("all", results)


async def speed(conversations, count="100000"):
    """All are one sender's. Their vectors are random, which costs a search the same."""

    async def at_random(texts):
        return np.random.default_rng(0).normal(size=(len(texts), encoder.WIDTH))

    said = [exchange for one in conversations.values() for exchange in exchanges_in(one)]
    questions = [q["question"] for one in conversations.values() for q in one["questions"]]
    async with scratch_house() as nova:
        first, _ = await correspond(nova, "Hello.", "Hello.")
        async with nova.db.write() as tx:
            letter = await shelf.find(tx, first)
            await tx.run("CREATE TEMP TABLE said (id, at, body, reply)")
            await tx.run(
                "INSERT INTO said SELECT key + ? + 1, value ->> 0, value ->> 1, value ->> 2"
                " FROM json_each(?)",
                first,
                json.dumps(list(islice(cycle(said), int(count)))),
            )
            await tx.run(
                "INSERT INTO letters"
                " (id, sender_id, sender, place, at, characters, state, read_turn)"
                " SELECT said.id, sender_id, sender, place, said.at, length(body), state, read_turn"
                " FROM said, letters WHERE letters.id = ?",
                first,
            )
            await tx.run("INSERT INTO letter_bodies (letter, body) SELECT id, body FROM said")
            await tx.run("INSERT INTO replies (letter, text) SELECT id, reply FROM said")
        began = time.process_time()
        await index(nova.db, at_random)
        print(f"indexed, but for the encoder's work, in {time.process_time() - began:.0f} s of CPU")
        long = [" ".join(body for _, body, _ in said[n : n + 100]) for n in range(0, 1000, 100)]
        for name, bodies in {"a question": questions[::20], "a long letter": long}.items():
            times = []
            for body in bodies:
                began = time.perf_counter(), time.process_time()
                await remember(nova, letter, body, tokens=4000)
                times.append((time.perf_counter() - began[0], time.process_time() - began[1]))
            for clock, taken in zip(
                ("by the clock", "of CPU"), 1000 * np.array(times).T, strict=True
            ):
                print(f"{name}, {clock}: median {np.median(taken):.0f} ms, most {max(taken):.0f}")


async def main(what, folder, *more):
    files = sorted(Path(folder).glob("conv-*.json"))  # noqa: ASYNC240
    try:
        await encoder.fetch()
    except encoder.NotHere:
        print("by words alone")
    measure = {"evidence": evidence, "speed": speed}[what]
    await measure({file.stem: json.loads(file.read_text()) for file in files}, *more)


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
