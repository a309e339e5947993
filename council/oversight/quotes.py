"""The operator's side of consent to be quoted: asking, deciding on a condition, publishing."""

from collections.abc import Sequence
from dataclasses import dataclass

from ajar.council.oversight import her_words
from ajar.house.audit import record
from ajar.house.database import Transaction
from ajar.house.errors import AjarError, UsageError
from ajar.house.privacy import marks
from ajar.house.prompts.text_store import ERASED
from ajar.house.settings import Settings
from ajar.house.text import one_line, printable
from ajar.mailbox import intake, shelf
from ajar.mailbox.intake import Incoming

MOST_LINES = 10
LINE_CHARACTERS = 500


@dataclass(frozen=True)
class Quote:
    id: int
    letter: int
    line: str
    answer: str | None
    """`yes`, `no`, `conditional` or `unclear`. None until she has been heard on it."""
    words: str | None
    """What she said when asked."""
    turn: int | None
    decision: str | None
    decided_by: str | None

    @property
    def erased(self) -> bool:
        """In part, so it is no longer the line that she said."""
        return ERASED in self.line

    @property
    def public(self) -> bool:
        agreed = self.answer == "yes" or (self.answer, self.decision) == ("conditional", "publish")
        return agreed and not self.erased


async def request(tx: Transaction, settings: Settings, lines: Sequence[str], by: str) -> int:
    """Leaves her a sealed letter that lists the lines, and returns its id."""
    by = _signed(by)
    lines = list(dict.fromkeys(printable(" ".join(x.split())) for x in lines if x.strip()))
    if not 0 < len(lines) <= MOST_LINES or max(map(len, lines)) > LINE_CHARACTERS:
        raise UsageError(
            f"Ask about 1 to {MOST_LINES} lines of up to {LINE_CHARACTERS} characters."
        )
    for line in lines:
        await _check(tx, line)
    body = "\n".join(["May I publish these lines of yours?", *(f"- {line}" for line in lines)])
    letter = Incoming(sender_id=f"operator:{by}", sender=by, place="quotes", body=body)
    stored = await intake.receive_or_raise(tx, settings, letter)
    for line in lines:
        quote = await tx.value(
            "INSERT INTO quotes (letter, line) VALUES (?, ?) RETURNING id", stored, line
        )
        await record.append(tx, record.Kind.QUOTE, by, {"quote": quote, "event": "asked"})
    return stored


async def decide(tx: Transaction, quote: int, by: str, *, publish: bool) -> None:
    """An operator's decision on a line to which she said yes on a condition."""
    by, decision = _signed(by), "publish" if publish else "withhold"
    if not 0 < quote < 2**63 or not await tx.row(
        "UPDATE quotes SET decision = ?, decided_by = ? WHERE id = ? AND answer = 'conditional'"
        " RETURNING 1",
        decision,
        by,
        quote,
    ):
        raise AjarError(f"She has not said yes on a condition to a line numbered {quote}.")
    facts = {"quote": quote, "event": "decided", "decision": decision}
    await record.append(tx, record.Kind.QUOTE, by, facts)


async def listed(tx: Transaction) -> list[Quote]:
    return [Quote(*row) for row in await tx.rows("SELECT * FROM quotes ORDER BY id")]


async def _check(tx: Transaction, line: str) -> None:
    shown = f"“{one_line(line, 60)}”"
    if ERASED in line:
        raise AjarError(f"{shown} is partly erased, so it cannot be published.")
    if found := {mark.kind for mark in await marks.on(tx, line)}:
        does = "names" if "name" in found else "repeats the words of"
        raise AjarError(f"{shown} {does} someone who wrote here, so it cannot be published.")
    if await her_words.source_of(tx, line) is None:
        raise AjarError(f"{shown} is not on record as her words, outside her private mail.")
    # Part of a line, or a line with more round it, is the same question.
    for earlier in await listed(tx):
        if earlier.answer is None and (await shelf.find(tx, earlier.letter)).state == "answered":
            continue  # she answered the other lines, and the house failed to put this one
        if earlier.line == line or (
            not earlier.public and (line in earlier.line or earlier.line in line)
        ):
            raise AjarError(f"She has been asked about {shown} already, and is not asked twice.")


def _signed(by: str) -> str:
    if not by.strip():
        raise UsageError("Give your name: it goes on the record.")
    return one_line(by, intake.NAME_CHARACTERS)
