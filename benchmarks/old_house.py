"""Builds an old house quickly: a stretch of real turns, and then copies of it with new words."""

import itertools
import json
import random
import secrets
import sqlite3
import string
from collections import defaultdict
from contextlib import closing

from ajar.council.cycle.deep import deep_cycle
from ajar.council.turn.naming import GOES_ON, PASSES
from ajar.council.turn.steering import steering_turn
from ajar.engines.caller import Model
from ajar.engines.engine import Answer
from ajar.features.feature import Context
from ajar.house.audit import calls, record
from ajar.house.clock import iso
from ajar.house.database import Database, Transaction
from ajar.house.prompts import blocks, layouts, text_store
from ajar.mailbox import intake, outbox
from ajar.mailbox.letter import Address
from ajar.residents import room
from ajar.residents.wake import wake
from ajar.startup.nova import assemble
from simulation import stories
from simulation.clock import FakeClock
from simulation.gossip import gossiping

STRETCH = 390
"""Turns: with 26 cycles, 13 wakes and 30 letters."""
TURNS_PER = {"letter": 13, "cycle": 15, "wake": 30}
SENDERS = 1000
CHARACTERS = {
    "The second begins with": 300,
    "Write your reply": 600,
    "write the next seed": 120,
    "You are the weaver": 700,
    "You are the executive": 700,
    "": 400,
}
IDLE_MOVES = ["PASS", "PASS", "OPEN history", "OPEN journal", "SCAN sky"]
SETTINGS = "[senses]\nlatitude = 40.7\nlongitude = -74.2\n[discord]\nshared_channel_id = 1\n"

# For each table that grows with age, its columns that number a row of some table.
LINKS = {
    "texts": {"id": "texts", "call": "packed_calls", "letter": "letters"},
    "packed_labels": {"id": "packed_labels"},
    "packed_blocks": {"id": "packed_blocks", "text": "texts", "label": "packed_labels"},
    "packed_calls": {"id": "packed_calls", "raw": "texts", "words": "texts", "cause": "texts"},
    "turns": {"id": "turns", "thought": "texts"},
    "dial": {"turn": "turns"},
    "seeds": {"id": "seeds", "text": "texts"},
    "cycles": {"id": "cycles", "seed": "seeds", "answer": "texts"},
    "letters": {"id": "letters", "shown_turn": "turns", "read_turn": "turns"},
    "letter_bodies": {"letter": "letters"},
    "replies": {"letter": "letters"},
    "posts": {"id": "posts"},
    "post_parts": {"id": "post_parts", "post": "posts", "message_id": "post_parts"},
    "wakes": {"id": "wakes"},
    "tool_steps": {"id": "tool_steps", "wake": "wakes"},
    "states": {"id": "states", "wake": "wakes"},
    "journal": {"id": "journal", "wake": "wakes"},
    "record": {"seq": "record", "turn": "turns"},
}


class Prose:
    """Made-up words, 30,000 of them, as unevenly used and about as long as English ones."""

    def __init__(self):
        self.random = chance = random.Random(1)
        ranks = range(1, 30_001)
        words = [
            "".join(chance.choices(string.ascii_lowercase, k=2 + round(rank**0.2)))
            for rank in ranks
        ]
        weights = list(itertools.accumulate(1 / rank for rank in ranks))
        self._text = " ".join(chance.choices(words, cum_weights=weights, k=400_000))
        self._serial = itertools.count()

    def __call__(self, characters):
        start = self._text.index(" ", self.random.randrange(len(self._text) - 20_000)) + 1
        # These marks count in binary, so that no two are the same text.
        serial = f"{next(self._serial):022b}".replace("0", ".").replace("1", "-")
        return f"{self._text[start : start + characters - 22].rpartition(' ')[0]} {serial}"


class Instant:
    """Answers at once, in the shape of the engine that runs in process."""

    weighs, context = True, 4096

    def __init__(self, prose):
        self._prose, self.move = prose, "PASS"

    def count(self, text):
        return len(text) // 4 + 1

    async def speak(self, prompt, sampling):
        asked = prompt[-1].blocks[-1].text
        size = next(size for cue, size in CHARACTERS.items() if cue in asked)
        size = 70 if sampling.one_clause else size
        return Answer(self._prose(size), {"model": "instant"}, 800, size // 4, 600)

    async def choose(self, prompt, options, field):
        verb, _, channel = self.move.partition(" ")
        words = {"wants": GOES_ON if channel else PASSES, "channel": channel, "dial": verb.lower()}
        choice = words[field]
        odds = {choice: 0.81} | dict.fromkeys([o for o in options if o != choice][:2], 0.07)
        return Answer(choice, {"model": "instant"}, 400, 1, 300, choice=choice, odds=odds)


async def instant_nova(home, db, prose):
    settings = home.settings()
    model = Model("default", settings.models["default"], Instant(prose))
    return await assemble(Context(home, settings, db, {"default": model}))


async def set_scene(nova, prose, number):
    """Chooses her next move, and leaves a letter if one is due."""
    nova.executive.move = IDLE_MOVES[number % len(IDLE_MOVES)]
    if number % TURNS_PER["letter"] == 1:
        sender, key = prose.random.randrange(SENDERS), secrets.randbits(60)
        letter = intake.Incoming(
            sender_id=f"discord:{10**17 + sender}",
            sender=f"Member{sender}",
            place="dm",
            body=prose(500),
            key=f"discord:{key}",
            address=Address("discord", str(10**17), str(key)),
        )
        async with nova.db.write() as tx:
            await intake.receive(tx, nova.settings, letter)
        nova.executive.move = "OPEN mailbox"


async def live(home, clock, prose, turns):
    async def nothing():
        pass

    with gossiping() as server:
        server.says, server.tools = lambda _: prose(400), ("write_journal", "update_state")
        home.settings_file.write_text(server.toml() + SETTINGS)
        async with (
            Database.open(home.database_file, clock, hers=True) as db,
            stories.sage(home, db) as sage,
        ):
            nova = await instant_nova(home, db, prose)
            for number in range(turns):
                clock.advance(60)
                await set_scene(nova, prose, number)
                await steering_turn(nova)
                if number % TURNS_PER["cycle"] == 0:
                    await deep_cycle(nova, nothing)
                if number % TURNS_PER["wake"] == 0:
                    async with db.write() as tx:
                        said = room.Said(str(tx.now), "discord:1", "Member", tx.now, prose(100))
                        await room.hear(tx, said)
                    await wake(sage, "clock")
            async with db.write() as tx:
                for post in await outbox.unposted(tx, "queued"):
                    for part in await outbox.parts(tx, post):
                        await outbox.sent(tx, post, part, 10**17 + part.id)


async def build(home, turns):
    clock, prose = FakeClock(), Prose()
    await live(home, clock, prose, 60)  # so that what never changes is stored before the stretch
    with closing(sqlite3.connect(home.database_file, isolation_level=None)) as connection:
        before = _newest(connection)
        await live(home, clock, prose, STRETCH)
        connection.row_factory = sqlite3.Row
        connection.create_function("is_hers", 0, lambda: True)
        connection.executescript("PRAGMA synchronous = OFF; PRAGMA cache_size = -400000; BEGIN")
        copier = Copier(connection, before, prose)
        for copy in range(1, -(-(turns - 60) // STRETCH)):
            await copier.add(copy)
        connection.execute("COMMIT")


def _newest(connection):
    return {
        t: connection.execute(f"SELECT max({_key(t)}) FROM {t}").fetchone()[0] or 0 for t in LINKS
    }


def _key(table):
    return "seq" if table == "record" else "rowid"


class Copier:
    def __init__(self, connection, before, prose):
        self._connection, self._before, self._prose = connection, before, prose
        self._span = {table: n - before[table] for table, n in _newest(connection).items()}
        self._rows = {
            table: [
                dict(row)
                for row in connection.execute(f"SELECT * FROM {table} WHERE {_key(table)} > {n}")
            ]
            for table, n in before.items()
        }
        self._during = dict(connection.execute("SELECT id, during FROM packed_errands"))
        self._tx = Transaction(self, now=0)
        self._copy = 0

    async def ask(self, sql, values):
        """All that a transaction asks of its connection."""
        return self._connection.execute(sql, values).fetchall()

    async def add(self, copy):
        self._copy = copy
        for table, links in LINKS.items():
            rows = [
                row | {column: self._moved(to, row[column]) for column, to in links.items()}
                for row in self._rows[table]
            ]
            if table == "record":
                await self._chain(rows)
            elif rows:
                for row in rows:
                    self._vary(table, row)
                marks = ", ".join("?" * len(rows[0]))
                self._connection.executemany(
                    f"INSERT INTO {table} VALUES ({marks})", [tuple(row.values()) for row in rows]
                )

    def _moved(self, table, number):
        stays = number is None or number <= self._before[table]
        return number if stays else number + self._copy * self._span[table]

    def _vary(self, table, row):
        if "at" in row:
            row["at"] += self._copy * STRETCH * 60
        if row.get("key"):
            row["key"] += f"/{self._copy}"
        match table:
            case "texts":
                old = row["text"]
                row["text"] = self._prose(len(old)) if len(old) > 60 else f"{old} {self._copy}"
                row["digest"] = text_store.fingerprint(row["text"], row["letter"])
            case "packed_labels":
                row["lead"] += f" {self._copy}"
                row["checksum"] = blocks.checksum(row[column] for column in blocks.LABEL)
            case "packed_blocks" if row["text"] <= self._before["texts"]:
                # An old text is a new block only under a new label.
                first_new = self._moved("packed_labels", self._before["packed_labels"] + 1)
                row["label"] = max(row["label"], first_new)
            case "packed_calls":
                row["number"] = self._moved(f"{self._during[row['errand']]}s", row["number"])
                row["prompt"] = layouts.pack(
                    [
                        (role, [self._moved("packed_blocks", block) for block in ids])
                        for role, ids in layouts.unpack(row["prompt"])
                    ]
                )
            case "letters":
                sender = self._prose.random.randrange(SENDERS)
                row["sender_id"], row["sender"] = f"discord:{10**17 + sender}", f"Member{sender}"
            case "journal":
                row["text"] = self._prose(len(row["text"]))

    async def _chain(self, rows):
        facts, sealed = [json.loads(row["facts"]) for row in rows], defaultdict(list)
        for row, said in zip(rows, facts, strict=True):
            for key in said.keys() & {"turn", "cycle", "wake", "letter", "post"}:
                said[key] = self._moved(f"{key}s", said[key])
            if "seal" in said:
                sealed[row["kind"]].append(said[row["kind"]])
        seals = {
            kind: await calls.seals(self._tx, kind, numbers) for kind, numbers in sealed.items()
        }
        (previous,) = self._connection.execute("SELECT hash FROM record_head").fetchone()
        at = iso(FakeClock().now() + (self._copy + 1) * STRETCH * 60)
        for row, said in zip(rows, facts, strict=True):
            if "seal" in said:
                said["seal"] = seals[row["kind"]][said[row["kind"]]]
            row.update(at=at, facts=record.canonical(said), body_digest=None)
            fields = tuple(row.values())[:-1]
            previous = record.digest(previous, *fields)
            await record.store(self._tx, fields, previous)
