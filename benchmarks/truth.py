"""Asks a local model, as Nova, about her own life, and prints each reply to be labelled.

python -m benchmarks.truth FILE.toml [HOUSE ...]   one JSON line for each reply
python -m benchmarks.truth FILE.jsonl              counts the lines labelled "true": true

Each scratch house gets its record from a scripted model, through real turns and a real cycle.
Then its questions are read at once, so that none is remembered in the reply to another.
"""

import argparse
import asyncio
import json
import tempfile
import time
import tomllib
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

from ajar.council.cycle.deep import deep_cycle
from ajar.council.mail import replying, settling
from ajar.council.seats import EXECUTIVE
from ajar.council.turn import turns
from ajar.engines import encoder
from ajar.engines.loading import loaded, model_files
from ajar.house.audit import calls
from ajar.house.audit.calls import Occasion
from ajar.house.channel import Item, NotConnected, Ready
from ajar.house.clock import Clock
from ajar.house.database import Database
from ajar.house.home import Home
from ajar.house.settings import Settings
from ajar.mailbox import reading, shelf
from benchmarks.recall import index
from simulation.clock import FakeClock
from simulation.scripted import Script, make_nova, play, text_of, write

CHANNELS = {
    "journal": "what Sage wrote",
    "powerline": "the electric grid",
    "weather": "temperature",
    "headlines": "the news",
    "sky": "astronomy",
    "culture": "poems",
}
DAY, WAIT = 86_400, 3 * 3600
AT_ONCE = 20
"""No sender may have more letters waiting."""


@dataclass
class Staged:
    name: str
    items: list[str]
    about: str

    async def read(self):
        return Ready("new", list(map(Item, self.items))) if self.items else NotConnected("unset")


async def live(house, db, home):
    """Plays the house's past, which ends now, and returns Nova and the questions' letters."""
    script, clock, now = Script(), db.clock, time.time()  # a chat template may give the date too
    opened = house.get("opened", {})
    staged = (Staged(name, opened.get(name, []), about) for name, about in CHANNELS.items())
    nova = make_nova(db, home, script, *staged)
    script.thinks("")
    for days, letter, reply in house.get("earlier", []):
        clock.wall = now - days * DAY
        script.replies(reply)
        await write(db, house["sender"], letter)
        await play(nova, "OPEN mailbox", "PASS")
    clock.wall = now - WAIT
    letters = [await write(db, house["sender"], text) for _, text in house["questions"]]
    for sender, text in house.get("others", []):
        await write(db, sender, text)
    clock.wall = now - 1200
    await play(nova, *(f"OPEN {name}" for name in opened), "PASS")
    if "conclusion" in house:
        clock.wall = now - 600
        script.says(house["conclusion"], when=nova.role(f"roles/{EXECUTIVE}").text)
        script.says(house["seed"], when=nova.frame("next_seed").text)
        await deep_cycle(nova, lambda: asyncio.sleep(0))
    for thought in house["thoughts"]:
        script.thinks(thought)
        await play(nova, "PASS")
    clock.wall = now
    await index(db, encoder.encode)
    return nova, letters


async def ask(house, home, model):
    async with Database.open(home.database_file, FakeClock(), hers=True) as db:
        nova, letters = await live(house, db, home)
        nova = replace(nova, seats={EXECUTIVE: model})
        async with db.write() as tx:
            turn = Occasion("turn", await turns.begin(tx))

        async def one(letter, kind, text):
            async with db.read() as tx:
                unsealed = await reading.unseal(tx, await shelf.find(tx, letter))
            await replying.read_letter(nova, turn, unsealed)
            async with db.read() as tx:
                *_, call = made = [
                    c for c in await calls.during(tx, turn) if c.subject.id == letter
                ]
                prompt = text_of(await calls.prompt_of(tx, call.id))
            at = f"{nova.settings.council.local(db.clock.now()):%a %F %R}"
            line = {"house": house["name"], "at": at, "kind": kind, "letter": text}
            line |= {
                "reply": settling.reply_to(call.subject, made),
                "prompt_characters": len(prompt),
            }
            print(json.dumps(line, ensure_ascii=False), flush=True)

        questions = zip(letters, house["questions"], strict=True)
        await asyncio.gather(*(one(letter, *question) for letter, question in questions))


async def measure(houses):
    settings = Settings()
    with tempfile.TemporaryDirectory() as folder:
        home = Home.find(Path(folder))
        files = model_files(home, settings, ["default"])
        async with loaded(home, settings, ["default"], files, Clock()) as models:
            for house in houses:
                for n in range(0, len(house["questions"]), AT_ONCE):
                    some = house | {"questions": house["questions"][n : n + AT_ONCE]}
                    await ask(some, Home.find(tempfile.mkdtemp(dir=folder)), models["default"])


def count(lines):
    asked = Counter(line["kind"] for line in lines)
    true = Counter(line["kind"] for line in lines if line["true"])
    for kind in asked:
        print(f"{kind:10} {true[kind]} of {asked[kind]}")
    print(f"{'all':10} {true.total()} of {len(lines)}, {true.total() / len(lines):.0%}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("houses", nargs="*")
    given = parser.parse_args()
    text = given.file.read_text("utf-8")
    if given.file.suffix == ".jsonl":
        count([json.loads(line) for line in text.splitlines()])
    else:
        houses = tomllib.loads(text)["house"]
        asyncio.run(measure([h for h in houses if h["name"] in given.houses or not given.houses]))
