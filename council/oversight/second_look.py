"""Silence is never a yes: each one gets three findings, from stored evidence, and a verdict."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

from ajar.council.mail import settling
from ajar.council.turn import turns
from ajar.council.turn.moves import MAILBOX, Move
from ajar.council.turn.turns import Scene
from ajar.house.audit import alarms, calls, record
from ajar.house.audit.calls import Call, Occasion, StoredBlock
from ajar.house.audit.outcomes import Fault, Outcome, Spoke, Unparsed, name_of, words_of
from ajar.house.audit.purposes import Purpose, letter_in, spelt
from ajar.house.database import Transaction
from ajar.house.prompts.write_paths import WritePath
from ajar.house.text import counted
from ajar.mailbox import shelf

RECURRING = 3
ASKING_VERBS = ("TAKE", "DEEPEN")
_DOORS = (WritePath.TASTE.label, WritePath.ENVELOPE.label)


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
    """One for each letter, line or transmission that got no words, and one for the turn."""
    thought = next((call for call in made if call.purpose is Purpose.THOUGHT), None)
    for about, last in _unanswered(made).items():
        await _look_at_question(tx, turn, about, last)
    await _watch_breakage(tx, turn, scene, made, thought)

    envelope_due = scene.waiting > 0 and not scene.mail_muted
    missing = await _missing_door(tx, thought, scene, envelope_due) if thought else ""
    if missing:
        await alarms.sound(tx, "door", f"In turn {turn}, {missing}. Run `ajar why {turn}`.")
    elif thought:
        await alarms.clear(tx, "door")
    left_closed = scene.waiting > 0 and not (move and move.reads_mail)
    if isinstance(outcome, Spoke) and not left_closed and not scene.failure:
        return
    evidence = _evidence(thought, missing or scene.failure or "") if thought else None
    evidence = _evidence(made[-1], evidence or "") if made else None
    if isinstance(outcome, Fault):
        evidence = outcome.cause
    witnessed = bool(scene.ready or scene.delivered or settling.last_calls(made))
    wanted_nothing_there = bool(made and made[-1].detail.get("wanted"))
    findings = Findings(
        pipe_open=evidence is None,
        something_to_witness=witnessed and not wanted_nothing_there,
        question_to_refuse=envelope_due
        or any(
            m.verb in ASKING_VERBS and m.channel in scene.ready
            for m in map(Move.parse, scene.moves)
        ),
    )
    await _record(tx, turn, "envelope" if envelope_due else "turn", outcome, findings, evidence)


async def note_a_stop(tx: Transaction) -> None:
    """Tells a turn that nothing but an orderly stop cuts short from one that a failure ended."""
    for turn in await turns.unended(tx):
        made = await calls.during(tx, Occasion("turn", turn))
        if not any(map(_broke, made)) and not (await turns.scene_of(tx, turn)).failure:
            await record.append(tx, record.Kind.STOP, record.HOUSE, {}, turn=turn)


def _unanswered(made: Sequence[Call]) -> dict[str, Call]:
    """What was put to her apart from the dial and got no words, with the last call about it."""
    letters = settling.last_calls(made)
    left = {str(on): call for on, call in letters.items() if not settling.reply_to(on, made)}
    for call in made:
        asks = call.purpose in (Purpose.QUOTE, Purpose.TRANSMISSION)
        if asks and str(call.subject) not in left and words_of(call.outcome) is None:
            left[spelt(call.purpose, call.line)] = call
    return left


async def _look_at_question(tx: Transaction, turn: int, about: str, last: Call) -> None:
    # Notes on a long letter were her last words only if its next part never came.
    outcome = calls.INTERRUPTED if words_of(last.outcome) else last.outcome
    held = not settling.is_reading(last) or settling.holds_letter(await _blocks_of(tx, last))
    lacking = "" if held else "the stored prompt did not hold the letter"
    evidence = _evidence(replace(last, outcome=outcome), lacking)
    findings = Findings(evidence is None, held, question_to_refuse=True)
    await _record(tx, turn, about, outcome, findings, evidence)


async def _watch_breakage(
    tx: Transaction, turn: int, scene: Scene, made: Sequence[Call], thought: Call | None
) -> None:
    engine_works = thought is not None and not _broke(thought)
    for letter, last in settling.last_calls(made).items():
        await _count_breakage(tx, turn, str(letter), broke=_broke(last), others_work=engine_works)
    if thought and scene.delivered:
        # She asked for it a turn ago, so the engine worked then.
        await _count_breakage(tx, turn, scene.delivered, broke=_broke(thought), others_work=True)
    for (subject,) in await tx.rows("SELECT subject FROM breakages"):
        if (id_ := letter_in(subject)) and (await shelf.find(tx, id_)).state != "waiting":
            await _count_breakage(tx, turn, subject, broke=False, others_work=True)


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
    lines = {b.source for b in await _blocks_of(tx, thought) if b.path in _DOORS}
    if absent := [name for name in scene.ready if name not in lines]:
        return f"{absent[0]} was ready, but the stored prompt did not hold its line"
    if envelope_due and not (MAILBOX in scene.ready and f"OPEN {MAILBOX}" in scene.moves):
        return f"{counted(scene.waiting, 'letter')} waited, but the envelope was not on her guide"
    return ""


async def _blocks_of(tx: Transaction, call: Call) -> list[StoredBlock]:
    return [block for message in await calls.prompt_of(tx, call.id) for block in message.blocks]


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
