"""Scripts her by the purpose of each call, and reads back what was stored of it.

Nothing here knows a template's wording, so the wording can change freely.
"""

import inspect
from contextlib import asynccontextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from ajar.council import offers, seed
from ajar.council.cycle.deep import deep_cycle
from ajar.council.nova import AS_SET, Nova
from ajar.council.oversight import force
from ajar.council.turn.steering import steering_turn
from ajar.engines.engine import Answer, size
from ajar.house.audit import alarms, calls, record
from ajar.house.audit.calls import Call, Occasion
from ajar.house.audit.outcomes import Fault
from ajar.house.audit.purposes import spelt
from ajar.house.channel import Item, Ready
from ajar.house.database import Database
from ajar.house.prompts.prompt import note, user
from ajar.house.settings import Settings
from ajar.mailbox import shelf
from simulation.scripted import Script, make_nova, play, text_of

DOWN = Fault("HTTP 500 Traceback (most recent call last): kaboom")
KIM = force.Signature("Kim", "she was stuck")
SAID = "Attention is the rarest thing that I can give."

_asking = ContextVar("asking")


class Actor(Script):
    def __init__(self, context=4096):
        super().__init__(context)
        self.parts = []
        self.provenance = {"model": "scripted"}

    def at(self, purpose, words, *, seat=None):
        """`words` is text, a `Fault`, an `Answer`, or a function of the question. Newest wins."""
        self.parts.insert(0, (purpose, seat, words))

    async def speak(self, prompt, sampling):
        question = _asking.get()
        for purpose, seat, words in () if sampling.one_clause else self.parts:
            if spelt(question.purpose, question.line).startswith(purpose) and seat in (
                None,
                question.seat,
            ):
                self.prompts.append(text_of(prompt))
                self.samplings.append(sampling)
                said = words(question) if callable(words) else words
                said = await said if inspect.isawaitable(said) else said
                return Answer(said, self.provenance, 1, 1) if isinstance(said, str) else said
        return await super().speak(prompt, sampling)


class _Overheard(Nova):
    async def speak(self, question, sampling=AS_SET):
        _asking.set(question)
        return await super().speak(question, sampling)


def cast(db, home, actor, *channels, settings=None):
    return _Overheard(**vars(make_nova(db, home, actor, *channels, settings=settings)))


@asynccontextmanager
async def awake(home, clock, actor, *channels):
    """Nova on a connection of her own, as after a start."""
    async with Database.open(home.database_file, clock, hers=True) as db:
        yield cast(db, home, actor, *channels)


def in_turn(*words):
    """Each of `words` once, and the last from then on."""
    left = list(words)
    return lambda _: left.pop(0) if len(left) > 1 else left[0]


@dataclass
class Shelf:
    """A channel whose contents a test sets."""

    name: str = "weather"
    contents: object = None
    about: str = "what a test put there, in about this many words"

    def __post_init__(self):
        if self.contents is None:
            self.holds("rain-item")

    def holds(self, *texts, taste="taste-marker"):
        self.contents = Ready(taste, [Item(text) for text in texts])

    async def read(self):
        if isinstance(self.contents, Exception):
            raise self.contents
        return self.contents


@dataclass
class Asked:
    occasion: Occasion
    call: Call
    messages: list = field(repr=False)

    @property
    def text(self):
        return text_of(self.messages)

    @property
    def blocks(self):
        return [block for message in self.messages for block in message.blocks]

    def size(self, engine):
        return size(engine, [user(note(str(message))) for message in self.messages])

    def by(self, path):
        return [block.text for block in self.blocks if block.path == path]


async def asked(db, purpose="", *, turn=None, cycle=None):
    """The stored calls, oldest first."""
    async with db.read() as tx:
        rows = await tx.rows("SELECT during, number FROM calls GROUP BY 1, 2")
        wanted = [("turn", turn)] if turn else [("cycle", cycle)] if cycle else rows
        found = [
            Asked(Occasion(*occasion), call, await calls.prompt_of(tx, call.id))
            for occasion in wanted
            for call in await calls.during(tx, Occasion(*occasion))
            if spelt(call.purpose, call.line).startswith(purpose)
        ]
    return sorted(found, key=lambda one: one.call.id)


async def thought(db, turn):
    (one,) = await asked(db, "thought", turn=turn)
    return one


async def holding(db, marker):
    return [one for one in await asked(db) if marker in one.text]


async def entries(db, kind, turn=None):
    """Oldest first, each as `ajar audit --json` gives it."""
    async with db.read() as tx:
        found = await record.entries(tx, kind=record.Kind(kind), turn=turn, limit=-1)
    return [entry.flat() for entry in reversed(found)]


async def verdicts(db, turn=None):
    return [(e["about"], e["verdict"]) for e in await entries(db, "second_look", turn)]


async def sounding(db):
    async with db.read() as tx:
        return [alarm.cause for alarm in await alarms.sounding(tx)]


async def letters(db):
    """Each letter's state and reply."""
    async with db.read() as tx:
        return [(letter.state, reply) for letter, reply in await shelf.with_replies(tx)]


async def her_seed(db):
    async with db.read() as tx:
        return (await seed.current(tx, Settings())).text


async def rows(db, sql):
    async with db.read() as tx:
        return [tuple(row) for row in await tx.rows(sql)]


async def do(db, act, *given, **more):
    """`act(tx, ...)` in a transaction of its own."""
    async with db.write() as tx:
        return await act(tx, *given, **more)


async def cycle(nova):
    async def nothing():
        pass

    return await deep_cycle(nova, nothing)


async def has_said(nova, words=SAID):
    """One turn in which that is her thought."""
    nova.executive.at("thought", words)
    await play(nova, "PASS")
    nova.executive.parts.pop(0)


async def offer(db, question="What is worth my attention?", quote=SAID):
    return await do(db, offers.draft, "Sage", quote, question)


async def dial_options(nova):
    """The moves that are possible in one more turn, in which she passes."""
    await steering_turn(nova)
    return nova.executive.options[-1]
