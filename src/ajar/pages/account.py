"""All that the pages may say. A template is given this and nothing else."""

from collections import Counter
from dataclasses import dataclass

from ajar.council.diary import pages
from ajar.council.oversight import quotes
from ajar.house.audit import record
from ajar.house.audit.verify import Tampered, Verified, verify
from ajar.house.database import Transaction
from ajar.house.home import Home
from ajar.house.privacy import marks
from ajar.house.settings import Settings
from ajar.mailbox import shelf
from ajar.pages import acts, evidence, last_start, timeline
from ajar.pages.acts import Act
from ajar.pages.evidence import Evidence
from ajar.pages.facts import HER_REFUSALS
from ajar.pages.last_start import Picture
from ajar.pages.promises import Answer, judge
from ajar.pages.timeline import Timeline


@dataclass(frozen=True)
class Line:
    """A line that she agreed to. What she said when asked is not part of it, and is not here."""

    words: str
    turn: int | None
    condition_met_by: str | None


@dataclass(frozen=True)
class Account:
    at: float
    answer: Answer
    evidence: Evidence
    cycles: int
    refusals: int
    letters: dict[str, int]
    timeline: Timeline | None
    wiring: Picture
    acts: list[Act]
    lines: list[Line]
    unpublished: Counter[str]
    """The other lines that she was asked about, by her answer or as `erased` or `marked`."""
    diary: list[pages.Page]
    language: str
    origin: str
    """The hash of the record's first entry, which tells this house's feed from any other."""
    entries: int
    head: str
    tampered: str | None


async def gather(tx: Transaction, home: Home, settings: Settings) -> Account:
    """In one transaction, so that every figure is of the record up to `head`."""
    chain: Verified | Tampered
    try:
        chain = await verify(tx)
    except Tampered as error:
        chain = error
    wired = await last_start.gather(tx, home, settings)
    found, asked = await evidence.gather(tx, wired.doors), await quotes.listed(tx)
    marked = [quote for quote in asked if quote.public and await marks.on(tx, quote.line)]
    asked = [quote for quote in asked if quote not in marked]
    entries, head = await record.head(tx)
    return Account(
        at=tx.now,
        answer=judge(found, chain, tx.now),
        evidence=found,
        cycles=await record.count(tx, record.Kind.CYCLE),
        refusals=await tx.value(f"SELECT count(*) FROM {HER_REFUSALS}"),
        letters=await shelf.tally(tx),
        timeline=await timeline.gather(tx),
        wiring=wired,
        acts=await acts.gather(tx),
        lines=[Line(q.line, q.turn, q.decided_by) for q in reversed(asked) if q.public],
        unpublished=Counter(marked=len(marked))
        + Counter(
            "erased" if q.erased else q.answer or "unanswered" for q in asked if not q.public
        ),
        diary=await pages.latest(tx),
        language=settings.council.language or "en",
        origin=await tx.value("SELECT hash FROM record WHERE seq = 1") or record.GENESIS,
        entries=entries,
        head=head,
        tampered=str(chain) if isinstance(chain, Tampered) else None,
    )
