"""Silence is never a yes: each one gets three findings, from stored evidence, and a verdict."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

from council import mail
from council.moves import MAILBOX, Move
from council.turns import Scene
from house import alarms, calls, record
from house.calls import Call
from house.database import Transaction
from house.outcomes import Fault, Outcome, Spoke, Unparsed, name_of
from house.paths import WritePath

RECURRING = 3
ASKING_VERBS = ("TAKE", "DEEPEN")


@dataclass(frozen=True)
class Findings:
    pipe_open: bool
    something_to_witness: bool
    question_to_refuse: bool

    @property
    def verdict(self) -> str:
        if not self.pipe_open:
            return "broken"
        if not self.something_to_witness:
            return "starved"
        return "no" if self.question_to_refuse else "passed"


async def take(
    tx: Transaction,
    turn: int,
    scene: Scene,
    made: Sequence[Call],
    outcome: Outcome,
    move: Move | None,
) -> None:
    """One for each letter that she left, and one for the turn if it needs it."""
    thought = next((call for call in made if call.purpose == "thought"), None)
    engine_works = thought is not None and not _broke(thought)
    for subject, last in mail.last_calls(made).items():
        await _count_breakage(tx, turn, subject, broke=_broke(last), others_work=engine_works)
        if mail.reply_to(subject, made) is None:
            held = WritePath.LETTER.label in await _paths_in(tx, last)
            evidence = _evidence(last, "" if held else "the stored prompt did not hold the letter")
            findings = Findings(evidence is None, held, question_to_refuse=True)
            await _record(tx, turn, subject, last.outcome, findings, evidence)
    if thought and scene.delivered:
        # She asked for it a turn ago, so the engine worked then.
        await _count_breakage(tx, turn, scene.delivered, broke=_broke(thought), others_work=True)

    envelope_due = scene.waiting > 0 and not scene.mail_muted
    left_closed = scene.waiting > 0 and not (move and move.reads_mail)
    if isinstance(outcome, Spoke) and not left_closed and not scene.failure:
        return
    missing = await _missing_door(tx, thought, scene, envelope_due) if thought else ""
    if missing:
        await alarms.sound(tx, "door", f"In turn {turn}, {missing}. Run `ajar why {turn}`.")
    elif thought:
        await alarms.clear(tx, "door")
    evidence = _evidence(made[-1], missing or scene.failure or "") if made else None
    if isinstance(outcome, Fault):
        evidence = outcome.cause
    wanted_nothing_there = bool(made and made[-1].detail.get("wanted"))
    findings = Findings(
        pipe_open=evidence is None,
        something_to_witness=bool(scene.ready or scene.delivered) and not wanted_nothing_there,
        question_to_refuse=envelope_due
        or any(
            m.verb in ASKING_VERBS and m.channel in scene.ready
            for m in map(Move.parse, scene.moves)
        ),
    )
    await _record(tx, turn, "envelope" if envelope_due else "turn", outcome, findings, evidence)


def _broke(call: Call) -> bool:
    return isinstance(call.outcome, Fault | Unparsed) and call.outcome != calls.INTERRUPTED


def _evidence(call: Call, otherwise: str) -> str | None:
    """What shows that the pipe was not open, if anything does."""
    match call.outcome:
        case Fault(cause):
            return cause
        case Unparsed():
            return "the engine answered, but with none of the options that it was given"
    if "cut" in call.detail and name_of(call.outcome) == "silent":
        return "the harness's limit ended the output before her words began"
    return otherwise or None


async def _missing_door(tx: Transaction, thought: Call, scene: Scene, envelope_due: bool) -> str:
    prompt = await calls.prompt_of(tx, thought.id)
    lines = {b.source for message in prompt for b in message.blocks if b.form == "unordered"}
    if absent := [name for name in scene.ready if name not in lines]:
        return f"{absent[0]} was ready, but the stored prompt did not hold its line"
    if envelope_due and not (MAILBOX in scene.ready and f"OPEN {MAILBOX}" in scene.moves):
        return f"{scene.waiting} letters waited, but the envelope was not on her guide"
    return ""


async def _paths_in(tx: Transaction, call: Call) -> set[str]:
    return {b.path for message in await calls.prompt_of(tx, call.id) for b in message.blocks}


async def _record(
    tx: Transaction, turn: int, about: str, outcome: Outcome, findings: Findings, why: str | None
) -> None:
    facts = {"about": about, "outcome": name_of(outcome), "verdict": findings.verdict}
    await record.append(
        tx,
        record.Kind.SECOND_LOOK,
        record.HOUSE,
        facts | asdict(findings),
        turn=turn,
        body={"evidence": why} if why else None,
    )


async def _count_breakage(
    tx: Transaction, turn: int, subject: str, *, broke: bool, others_work: bool
) -> None:
    if not broke:
        await tx.run("DELETE FROM breakages WHERE subject = ?", subject)
        await alarms.clear(tx, f"possible-refusal:{subject}")
    elif others_work and await tx.value(
        "INSERT INTO breakages VALUES (?, 1) ON CONFLICT DO UPDATE SET count = count + 1"
        " RETURNING count = ?",
        subject,
        RECURRING,
    ):
        facts = {"flag": "possible_refusal", "about": subject}
        await record.append(tx, record.Kind.FLAG, record.HOUSE, facts, turn=turn)
        await alarms.sound(
            tx,
            f"possible-refusal:{subject}",
            f"Calls about {subject} failed {RECURRING} times in a row while others worked. "
            f"That may be a refusal. Run `ajar why {turn}`.",
        )
