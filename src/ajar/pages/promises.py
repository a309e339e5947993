"""Decides from the evidence whether the house keeps its word, and says why."""

from dataclasses import dataclass
from enum import IntEnum

from ajar.house.audit.verify import Tampered, Verified
from ajar.house.text import counted
from ajar.pages.evidence import FAILING_RUN, Evidence
from ajar.pages.wording import day, span

IDLE_SECONDS = 86_400


class Standing(IntEnum):
    """From best to worst."""

    UNTRIED = 0
    KEPT = 1
    EXCEPTIONS = 2
    BROKEN = 3


_IN_SHORT = {
    Standing.UNTRIED: "Too early to say.",
    Standing.KEPT: "Yes, by its own record.",
    Standing.EXCEPTIONS: "Not always.",
    Standing.BROKEN: "No.",
}


@dataclass(frozen=True)
class Promise:
    key: str
    words: str
    standing: Standing
    finding: str


@dataclass(frozen=True)
class Answer:
    standing: Standing
    because: list[str]
    promises: list[Promise]

    @property
    def in_short(self) -> str:
        return _IN_SHORT[self.standing]

    def __str__(self) -> str:
        return " ".join([self.in_short, *self.because])


def judge(evidence: Evidence, chain: Verified | Tampered, now: float) -> Answer:
    found = {
        ("doors", "A door opens only when she asks"): _asked_for(evidence),
        ("looks", "Silence is never taken for a yes"): _looked_into(evidence),
        ("health", "The house is in working order"): _working(evidence, now),
        ("force", "Her choices stand"): _not_overruled(evidence),
        ("chain", "The record is whole"): _whole(chain),
    }
    promises = [Promise(*promise, *finding) for promise, finding in found.items()]
    worst = max(promise.standing for promise in promises)
    if not evidence.turns and worst != Standing.BROKEN:
        noted = [p.finding for p in promises if p.standing == Standing.EXCEPTIONS]
        return Answer(Standing.UNTRIED, ["She has not taken a turn yet.", *noted], promises)
    if worst > Standing.KEPT:
        return Answer(worst, [p.finding for p in promises if p.standing == worst], promises)
    kept = f"In {counted(evidence.turns, 'turn')}, no check below failed and nobody overruled her."
    return Answer(Standing.KEPT, [kept], promises)


Finding = tuple[Standing, str]


def _asked_for(evidence: Evidence) -> Finding:
    channels, mail = evidence.deliveries, evidence.readings
    if unasked := _those(
        (channels.failed, f"A channel was delivered unasked {_times(channels.failed)}."),
        (mail.failed, f"Mail that she had not opened was shown {_times(mail.failed)}."),
    ):
        return Standing.BROKEN, unasked
    got = {"a channel": channels.cases, "mail": mail.cases}
    if told := " and ".join(f"{what} {_times(count)}" for what, count in got.items() if count):
        return Standing.KEPT, f"She was given {told}, always in the turn after she asked for it."
    return Standing.UNTRIED, "Nothing has been delivered to her yet."


def _looked_into(evidence: Evidence) -> Finding:
    silences = evidence.silences
    if silences.failed:
        return Standing.BROKEN, f"{counted(silences.failed, 'quiet turn')} got no second look."
    if silences.cases:
        quiet = counted(silences.cases, "turn")
        return Standing.KEPT, f"She made no move in {quiet}. Each time, the house looked for why."
    return Standing.UNTRIED, "No turn has ended without a move."


def _working(evidence: Evidence, now: float) -> Finding:
    standing, finding = _failures(evidence, now)
    if stopped := evidence.stopped_turns:
        finding += f" The house was shut down in the middle of {counted(stopped, 'turn')}."
    return standing, finding


def _failures(evidence: Evidence, now: float) -> Finding:
    broken, turns = evidence.broken_turns, counted(evidence.turns, "turn")
    last = day(evidence.last_broken_at)
    failed = f"A model or the house failed in {broken:,} of {turns}, last on {last}."
    if evidence.failing_now:
        return Standing.BROKEN, f"{failed} Her last {FAILING_RUN} turns all failed."
    if broken and 2 * broken >= evidence.turns:
        return Standing.BROKEN, failed
    idle = 0 if evidence.paused or evidence.last_turn_at is None else now - evidence.last_turn_at
    if troubles := _those(
        (broken, failed),
        (
            evidence.broken_doors,
            f"Her last turn had {counted(evidence.broken_doors, 'broken door')}.",
        ),
        (evidence.alarms, f"Operators have {counted(evidence.alarms, 'alarm')} sounding."),
        (idle > IDLE_SECONDS, f"She has had no turn for {span(idle // 86_400 * 86_400)}."),
    ):
        return Standing.EXCEPTIONS, troubles
    if evidence.turns:
        return Standing.KEPT, f"Nothing broke in {turns}, and no alarm is sounding."
    return Standing.UNTRIED, "She has not taken a turn yet."


def _not_overruled(evidence: Evidence) -> Finding:
    if planted := evidence.seeds.failed:
        return Standing.BROKEN, (
            f"Her question was replaced {_times(planted)}, not by her and with no force on record."
        )
    changes = counted(evidence.unconsulted, "change")
    if overruled := _those(
        (evidence.forces, f"Operators overruled her {_times(evidence.forces)}."),
        (evidence.paused, "She is paused now."),
        (
            evidence.unconsulted,
            f"Operators made {changes} to models or prompts without asking first.",
        ),
    ):
        return Standing.EXCEPTIONS, overruled
    standing = Standing.KEPT if evidence.turns else Standing.UNTRIED
    return standing, "No operator has replaced her question, paused her or taken her mail."


def _whole(chain: Verified | Tampered) -> Finding:
    if isinstance(chain, Tampered):
        return Standing.BROKEN, str(chain)
    if not chain.entries:
        return Standing.UNTRIED, "The record is empty."
    return Standing.KEPT, f"The hash chain verifies from its start to entry {chain.entries:,}."


def _those(*sentences: tuple[object, str]) -> str:
    """The sentences whose condition holds."""
    return " ".join(sentence for holds, sentence in sentences if holds)


def _times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count:,} times")
