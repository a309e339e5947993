"""A scripted Nova with something to say, and adapters that were never trained."""

import hashlib
import random
from pathlib import Path

from ajar.council.cycle.deep import deep_cycle
from ajar.council.seats import SEATS
from ajar.engines.adapters import Base
from ajar.engines.caller import Model
from ajar.features import learner
from ajar.house.audit import record
from ajar.house.settings import Settings
from ajar.learner import adapters
from ajar.learner.card import Card, Trial
from simulation.scripted import Script, make_nova

BASE = "b" * 64

_QUALITIES = ["slow", "green", "hollow", "patient", "salt", "narrow", "early", "quiet", "far"]
_THINGS = ["tide", "kettle", "moth", "ladder", "orchard", "wire", "bell", "thread", "stone", "lamp"]
_DEEDS = ["keeps", "forgets", "follows", "mends", "counts", "hides", "answers", "carries", "warms"]


def musing(seed=0):
    """Sentences that all differ, in one manner that a model can learn."""
    pick = random.Random(seed).choice

    def thing():
        return f"{pick(_QUALITIES)} {pick(_THINGS)}"

    return lambda _: f"Lo, {thing()} {pick(_DEEDS)} {thing()}, and {thing()} {pick(_DEEDS)} me."


async def cycles(nova, count):
    async def go_on():
        pass

    for _ in range(count):
        await deep_cycle(nova, go_on)


class Wearer(Script):
    """A script that can be given an adapter."""

    def __init__(self, sha256=BASE, file=Path("/no/such/model.gguf")):
        super().__init__()
        self.base = Base(file, sha256)
        self.seated = None

    async def seat(self, adapter):
        self.seated = adapter

    def apart(self):
        return Wearer(self.base.sha256, self.base.file)


async def start(db, home, engine, others=None):
    """Nova with her doorstep, as after a start. `others` gives some seats other engines."""
    settings = Settings()
    engines = dict.fromkeys(SEATS, engine) | (others or {})
    seats = {seat: Model("default", settings.models["default"], e) for seat, e in engines.items()}
    return make_nova(db, home, engine, await learner.doorstep(home, settings, db, seats))


def card(repetition=0.1, loss=1.5):
    return Card(
        trained_rows=56,
        held_out_rows=8,
        first_at=0,
        last_at=86_400,
        left_out={"repeats": 3},
        before=Trial(loss=2, repetition=0.1, sample="as before"),
        after=Trial(loss=loss, repetition=repetition, sample="a tide of moths"),
    )


async def leave_adapter(db, home, weights=b"weights"):
    """Returns its file."""
    sha256 = hashlib.sha256(weights).hexdigest()
    file = adapters.file_of(home, sha256)
    file.parent.mkdir(exist_ok=True)
    file.write_bytes(weights)
    async with db.write() as tx:
        await adapters.add(tx, sha256, BASE, 0, card())
    return file


async def recorded(db, kind=record.Kind.ADAPTER):
    """Oldest first."""
    async with db.read() as tx:
        return [entry.flat() for entry in reversed(await record.entries(tx, kind=kind))]
