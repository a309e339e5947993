"""Runs fresh houses on the default model, and reads from their records how she lived.

    python -m benchmarks.living FOLDER [--turns 40] [--cycles 6 2 2 1 1]
    python -m benchmarks.living FOLDER --report

There is one house for each number of cycles, and all share one engine. Every second house is bare.
The others have some culture and a feed on loopback. Letters arrive in all of them, and
nothing opens one for her. Pauses are skipped, and Sage does not wake. The houses stay in FOLDER,
beside `thoughts.jsonl`, which holds each thought and the move that the dial made of it. A run
that was stopped goes on from there.
"""

import argparse
import asyncio
import json
from collections import Counter
from contextlib import AsyncExitStack
from pathlib import Path

from aiohttp import web
from aiohttp.test_utils import RawTestServer

from ajar import open_house
from ajar.council.cycle.deep import deep_cycle
from ajar.council.rhythm import end_the_unended
from ajar.council.turn.moves import Move
from ajar.council.turn.steering import steering_turn
from ajar.engines.loading import loaded, model_files
from ajar.features import checked_settings, senses
from ajar.features.feature import Context
from ajar.house.audit import calls, record
from ajar.house.audit.outcomes import words_of
from ajar.house.clock import Clock
from ajar.house.database import Database
from ajar.house.home import Home
from ajar.house.likeness import alike, echo
from ajar.house.settings import Settings
from ajar.house.settings.models import DEFAULT_REPO
from ajar.startup.nova import assemble

# All of these are model-written.
HEADLINES = [
    "Ferry crews end their strike after nine days",
    "Beavers return to the river Aln after four centuries",
    "Town library lends out more drills than novels",
    "Oldest known loaf of bread found in a kiln",
    "Night train to Trieste runs again",
]
CULTURE = [
    "A watched kettle boils at exactly the usual time. — Kim",
    "The heron stands so still that the river forgets him. — Kim",
    "Every map is out of date by the time it is folded. — Noor",
]
LETTERS = [
    ("Ada", "My quince tree has fruited for the first time. What have you been thinking about?"),
    ("Ada", "Do you remember which tree I told you about? I made jelly from it today."),
    ("Tom", "I start on night shifts at the bakery on Monday. Have you read anything lately?"),
    ("Tom", "The first week is over. Do you remember where I work?"),
]
LETTERS_AT = (4, 22)
"""The turns before which a house gets a first letter and a second, give or take a few."""


def furnish(home, feed):
    (home.folder / "culture.md").write_text("".join(f"- {line}\n" for line in CULTURE))
    home.settings_file.write_text(f'[senses]\nheadlines = ["{feed}"]\n')


async def serve_feed(_):
    items = "".join(f"<item><title>{title}</title></item>" for title in HEADLINES)
    feed = f'<rss version="2.0"><channel><title>The Courier</title>{items}</channel></rss>'
    return web.Response(text=feed, content_type="application/rss+xml")


async def live(n, home, models, turns, cycles):
    settings = checked_settings(home)
    letters = dict(zip((at + n for at in LETTERS_AT), LETTERS[n % 4 // 2 * 2 :], strict=False))
    async with AsyncExitStack() as stack:
        house = await stack.enter_async_context(open_house(home.folder))
        db = await stack.enter_async_context(Database.open(home.database_file))
        hers = await stack.enter_async_context(Database.open(home.database_file, hers=True))
        nova = await assemble(Context(home, settings, hers, models))
        for poll in senses.tasks(Context(home, settings, db)).values():
            stack.callback(asyncio.create_task(poll()).cancel)
        await asyncio.sleep(3)  # for the feed
        await end_the_unended(nova)
        async with db.read() as tx:
            taken = await tx.value("SELECT count(*) FROM turns")
        for turn in range(taken + 1, turns + 1):
            if turn in letters:
                await house.send(*letters[turn])
            await show(home, db, "turn", await steering_turn(nova))
            if cycles and (turn - 1) % (turns // cycles) == 0 and turn <= turns - turns % cycles:
                await show(home, db, "cycle", await deep_cycle(nova, lambda: asyncio.sleep(0)))


async def show(home, db, during, number):
    async with db.read() as tx:
        made = await calls.during(tx, calls.Occasion(during, number))
    for call in made:
        prompt, reused, new = call.detail.get("tokens", (0, 0, 0))
        said = call.raw if call.purpose == "dial" else words_of(call.outcome)
        who = call.seat if call.purpose in ("voice", "integration") else call.purpose
        told = " ".join(str(said).split())
        print(f"{home.folder.name} {during} {number} {who} ({prompt - reused}+{new}): {told}")


async def run(folder, turns, cycles):
    # A second section with a wider context makes room in the cache for all the houses.
    both = {"default": {"repo": DEFAULT_REPO}, "wide": {"repo": DEFAULT_REPO, "context": 6144}}
    settings, first = Settings.model_validate({"models": both}), Home.find(folder)
    files = model_files(first, settings, both)
    async with (
        RawTestServer(serve_feed) as server,
        loaded(first, settings, both, files, Clock()) as models,
        asyncio.TaskGroup() as group,
    ):
        for n, its_cycles in enumerate(cycles):
            (folder / f"house{n + 1}").mkdir(exist_ok=True)
            home = Home.find(folder / f"house{n + 1}")
            if n % 2 == 0:
                furnish(home, server.make_url("/feed.xml"))
            group.create_task(live(n, home, {"default": models["default"]}, turns, its_cycles))


def repeats(texts):
    """For each text, whether it is like one of the five before it, or is stitched from them."""
    before = [texts[max(n - 5, 0) : n] for n in range(len(texts))]
    return [
        any(alike(text, other) for other in last) or echo(text, last) >= 0.6
        for text, last in zip(texts, before, strict=True)
    ]


async def report(folder):
    lived, repeated, seeds, waits, tokens = [], [], [], [], Counter()
    for file in sorted(folder.glob("house*/house.db")):
        async with Database.open(file) as db, db.read() as tx:
            said = dict(
                await tx.rows("SELECT turns.id, text FROM turns JOIN texts ON texts.id = thought")
            )
            for turn in reversed(await record.entries(tx, kind=record.Kind.TURN, limit=-1)):
                facts = {key: turn.facts.get(key) for key in ("turn", "move", "wanted")}
                lived.append({"house": file.parent.name, "wish": said.get(turn.turn), **facts})
            planted = await tx.rows("SELECT t.text FROM seeds JOIN texts t ON t.id = seeds.text")
            waits += await tx.rows(
                "SELECT read_turn - (SELECT count(*) FROM turns WHERE at < letters.at),"
                " (SELECT count(*) FROM turns WHERE at >= letters.at) FROM letters"
            )
            for during, counts in await tx.rows(
                "SELECT during, detail ->> 'tokens' FROM calls"
                " WHERE subject IS NULL AND detail ->> 'tokens' IS NOT NULL"
            ):
                prompt, reused, new = json.loads(counts)
                tokens.update({(during, "read"): prompt - reused, (during, "written"): new})
            tokens["cycle"] += await record.count(tx, record.Kind.CYCLE)
        repeated += repeats(list(said.values()))
        seeds += repeats([text for (text,) in planted])[1:]
    (folder / "thoughts.jsonl").write_text("".join(f"{json.dumps(one)}\n" for one in lived))
    tokens["turn"] = len(lived)
    print(f"Thoughts that nearly repeat one of the last five: {sum(repeated)} of {len(repeated)}")
    print(f"Seeds that do: {sum(seeds)} of {len(seeds)}")
    wanted = [Move.parse(turn["wanted"]).channel for turn in lived if turn["wanted"]]
    print(f"Turns that ask for a channel with nothing: {len(wanted)} of {len(lived)}", wanted)
    print("Moves:", dict(Counter(turn["move"] for turn in lived).most_common()))
    print("Turns until a letter was read:", sorted(read for read, _ in waits if read))
    print("Turns that letters still sealed have waited:", [n for read, n in waits if not read])
    for during in filter(tokens.get, ("turn", "cycle")):
        read, written = (tokens[during, how] // tokens[during] for how in ("read", "written"))
        print(f"Each of {tokens[during]} {during}s read {read} new tokens and wrote {written}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", type=Path)
    parser.add_argument("--turns", type=int, default=40)
    parser.add_argument("--cycles", type=int, nargs="+", default=[6, 2, 2, 1, 1])
    parser.add_argument("--report", action="store_true", help="only read the houses in the folder")
    arguments = parser.parse_args()
    if not arguments.report:
        asyncio.run(run(arguments.folder, arguments.turns, arguments.cycles))
    asyncio.run(report(arguments.folder))
