"""Everything that is known about one turn, cycle or wake."""

from dataclasses import asdict, dataclass, replace
from typing import Any

from ajar.house.audit import calls, record
from ajar.house.audit.calls import Call, Occasion, StoredMessage
from ajar.house.audit.outcomes import Fault, name_of
from ajar.house.audit.purposes import OnLetter, spelt
from ajar.house.audit.record import Entry, Kind
from ajar.house.clock import iso
from ajar.house.database import Transaction
from ajar.house.errors import AjarError
from ajar.house.prompts.write_paths import WritePath


@dataclass(frozen=True)
class Why:
    occasion: Occasion
    calls: list[tuple[Call, list[StoredMessage]]]
    entries: list[Entry]

    def is_open(self, call: Call) -> bool:
        """The model may still be answering, so it is too soon to call it a fault."""
        ended = any(entry.kind == self.occasion.during for entry in self.entries)
        return call.outcome == calls.INTERRUPTED and not ended

    def heading(self, call: Call) -> str:
        outcome = "no answer yet" if self.is_open(call) else name_of(call.outcome)
        return f"{call.seat}, {spelt(call.purpose, call.line)}: {outcome}"

    def as_json(self) -> dict[str, Any]:
        return {
            self.occasion.during: self.occasion.number,
            "calls": [
                _call_json(call, prompt)
                | ({"outcome": None, "cause": None} if self.is_open(call) else {})
                for call, prompt in self.calls
            ],
            "record": [entry.flat() for entry in self.entries],
        }

    def __str__(self) -> str:
        lines = [f"{self.occasion.during.capitalize()} {self.occasion.number}"]
        lines += [f"  {entry.kind}: {entry.summary()}" for entry in self.entries]
        for call, prompt in self.calls:
            lines += ["", f"━━ {self.heading(call)} ━━"]
            lines.append(f"{iso(call.at)} {record.canonical(call.provenance | call.detail)}")
            for message in prompt:
                paths = ", ".join(dict.fromkeys(block.path for block in message.blocks))
                lines += ["", f"── {message.role} ({paths}) ──", str(message)]
            if not isinstance(call.outcome, Fault):
                lines += ["", "── raw output ──", call.raw or ""]
            elif not self.is_open(call):
                lines += ["", "── fault ──", call.outcome.cause]
        return "\n".join(lines)


async def why(tx: Transaction, occasion: Occasion) -> Why:
    in_range = 0 < occasion.number < 2**63
    made = await calls.during(tx, occasion) if in_range else []
    entries = await _entries_of(tx, occasion) if in_range else []
    if not made and not entries:
        raise AjarError(f"There is no {occasion.during} {occasion.number} on the record.")
    return Why(occasion, [(c, await calls.prompt_of(tx, c.id)) for c in made], entries)


async def of_letter(tx: Transaction, letter: int) -> Why:
    """The last turn that put the letter before her, without the other letters of that turn."""
    sought = letter if 0 < letter < 2**63 else None
    if (row := await tx.row("SELECT * FROM letters WHERE id = ?", sought)) is None:
        raise AjarError(f"There is no letter {letter}. `ajar letters` lists them.")
    if row["shown_turn"] is None:
        fate = "is still sealed" if row["state"] == "waiting" else "was withdrawn"
        raise AjarError(f"No turn has read letter {letter}. It {fate}.")
    whole = await why(tx, Occasion("turn", row["shown_turn"]))
    held = WritePath.LETTER.label, str(OnLetter(letter))  # quick messages share one call
    own = [
        (call, prompt)
        for call, prompt in whole.calls
        if not isinstance(call.subject, OnLetter)
        or call.subject.id in (letter, row["answered_with"])
        or any((b.path, b.source) == held for message in prompt for b in message.blocks)
    ]
    return replace(whole, calls=own)


async def _entries_of(tx: Transaction, occasion: Occasion) -> list[Entry]:
    """Oldest first. The record has a column for a turn; a cycle or a wake is among the facts."""
    if occasion.during == "turn":
        return (await record.entries(tx, turn=occasion.number, limit=-1))[::-1]
    rows = await tx.rows(
        "SELECT seq FROM record WHERE kind IN (?1, ?2, ?3, ?4, ?5, ?6)"
        " AND json_extract(facts, '$.' || ?1) = ?7 ORDER BY seq",
        occasion.during,
        Kind.FAULT,
        Kind.REFUSAL,
        Kind.FLAG,
        Kind.DIARY,
        Kind.WITHHELD,
        occasion.number,
    )
    return [e for (seq,) in rows for e in await record.entries(tx, before=seq + 1, limit=1)]


def _call_json(call: Call, prompt: list[StoredMessage]) -> dict[str, Any]:
    return {
        "seat": call.seat,
        "purpose": spelt(call.purpose, call.line),
        "subject": call.subject and str(call.subject),
        "at": iso(call.at),
        "prompt": [
            {"role": m.role, "content": str(m), "blocks": [asdict(block) for block in m.blocks]}
            for m in prompt
        ],
        "raw": call.raw,
        "outcome": name_of(call.outcome),
        "cause": call.outcome.cause if isinstance(call.outcome, Fault) else None,
        "detail": call.detail,
        "provenance": call.provenance,
    }
