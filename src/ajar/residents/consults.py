"""Asks a resident before she is changed, and keeps her answer."""

from dataclasses import dataclass
from typing import Literal, get_args

from ajar.house.audit import record
from ajar.house.database import Transaction
from ajar.house.errors import UsageError
from ajar.house.messages import ENGLISH, say
from ajar.house.settings import Settings
from ajar.house.settings.residents import COUNCIL
from ajar.house.text import one_line, storable
from ajar.mailbox import intake, shelf
from ajar.residents import schedule

About = Literal["model", "prompts", "wake-shape"]

EVIDENCE_CHARACTERS = 2000
NONE_YET = "Nobody has been consulted yet."


@dataclass(frozen=True)
class Consult:
    id: int
    at: float
    resident: str
    about: About
    by: str
    evidence: str
    letter: int | None
    wake: int | None
    state: Literal["waiting", "answered", "unanswered"]
    answer: str | None
    spent: int

    def told(self, settings: Settings) -> str:
        """For operators."""
        name = settings.name_of(self.resident)
        heading = (
            f"{self.id}. {self.by} asked {name} about her {in_words(self.about)}: {self.state}"
        )
        return f"{heading}\n{self.answer}" if self.answer else heading


def in_words(about: str) -> str:
    return about.replace("-", " ")


def resident_named(settings: Settings, name: str, language: str = ENGLISH) -> str:
    keys = [COUNCIL, *settings.residents]
    for key in keys:
        if name.strip().casefold() in (key, settings.name_of(key).casefold()):
            return key
    names = ", ".join(map(settings.name_of, keys))
    raise UsageError(say(language, "remark.nobody", name=one_line(name, 40), names=names))


async def ask(
    tx: Transaction, settings: Settings, name: str, about: str, evidence: str, by: str
) -> str:
    """The council gets a sealed letter, and any other resident a wake. Says what happens next."""
    resident, by = resident_named(settings, name), one_line(by, intake.NAME_CHARACTERS)
    name, evidence = settings.name_of(resident), storable(evidence).strip()
    if about not in get_args(About):
        raise UsageError(f"A consult is about one of: {', '.join(get_args(About))}.")
    if not by:
        raise UsageError("Give your name: it goes on the record.")
    if not 0 < len(evidence) <= EVIDENCE_CHARACTERS:
        raise UsageError(f"Give the evidence, in 1 to {EVIDENCE_CHARACTERS:,} characters.")
    letter = None
    if resident == COUNCIL:
        letter = await _write(tx, settings, about, evidence, by)
    else:
        await schedule.book_now(tx, resident, "consult")
    consult = await tx.value(
        "INSERT INTO consults (at, resident, about, by, evidence, letter)"
        " VALUES (?, ?, ?, ?, ?, ?) RETURNING id",
        tx.now,
        resident,
        about,
        by,
        evidence,
        letter,
    )
    facts = {"consult": consult, "event": "asked", "resident": name, "about": about}
    await record.append(tx, record.Kind.CONSULT, by, facts, body={"evidence": evidence})
    if letter:
        return (
            f"Consult {consult} is a sealed letter. {name} answers when she opens it, if she does."
        )
    return f"Consult {consult} waits for {name}. A running house wakes her, unless it is paused."


async def listed(tx: Transaction, settings: Settings) -> list[Consult]:
    """Oldest first, with any answer that has come by letter put on the record."""
    await collect_replies(tx, settings)
    return [Consult(*row) for row in await tx.rows("SELECT * FROM consults ORDER BY id")]


async def waiting_for(tx: Transaction, resident: str) -> list[Consult]:
    rows = await tx.rows(
        "SELECT * FROM consults WHERE resident = ? AND state = 'waiting' ORDER BY id", resident
    )
    return [Consult(*row) for row in rows]


async def answered(
    tx: Transaction, name: str, consult: int, answer: str | None, wake: int | None = None
) -> None:
    """Silence ends it too, and she is not asked again."""
    state = "answered" if answer else "unanswered"
    await tx.run(
        "UPDATE consults SET state = ?, answer = ?, wake = ? WHERE id = ?",
        state,
        answer,
        wake,
        consult,
    )
    facts = {"consult": consult, "event": state} | ({"wake": wake} if wake else {})
    body = {"answer": answer} if answer else None
    await record.append(tx, record.Kind.CONSULT, name, facts, body=body)


async def collect_replies(tx: Transaction, settings: Settings) -> None:
    for consult in await waiting_for(tx, COUNCIL):
        for letter, reply in await shelf.with_replies(tx, sender_id=f"operator:{consult.by}"):
            if letter.id == consult.letter and letter.state != "waiting":
                # A letter that was taken from her is not one that she left unanswered.
                actor = record.HOUSE if letter.state == "withdrawn" else settings.council.name
                await answered(tx, actor, consult.id, reply)


async def use_up(tx: Transaction, resident: str, about: About) -> bool:
    """Whether she had answered. A consult that the change overtook covers no later one."""
    rows = await tx.rows(
        "UPDATE consults SET spent = 1 WHERE resident = ? AND about = ? AND NOT spent"
        " RETURNING state",
        resident,
        about,
    )
    return any(row["state"] == "answered" for row in rows)


async def _write(tx: Transaction, settings: Settings, about: str, evidence: str, by: str) -> int:
    body = (
        f"A change to your {in_words(about)} is being considered, and nothing is decided. "
        f"What do you make of it? This is the evidence:\n\n{evidence}"
    )
    letter = intake.Incoming(sender_id=f"operator:{by}", sender=by, place="consult", body=body)
    return await intake.receive_or_raise(tx, settings, letter)
