"""Where an operator's act of force names or quotes a member, whom no model need have seen."""

from collections.abc import Iterable

from ajar.house.audit import record
from ajar.house.database import Transaction
from ajar.house.privacy.redaction import Phrase, phrases_in, quotations_of, words_in
from ajar.house.prompts.write_paths import WritePath


async def note(
    tx: Transaction, sender_id: str, messages: Iterable[tuple[str, str]], reason: str = ""
) -> None:
    """Keeps what reasons and forced seeds quote of these messages, each an ISO time and a text.

    Repeating a reason afterwards gives no claim to it. `reason` is one that is about to be given.
    """
    said = {p: at for at, text in sorted(messages)[::-1] for p in quotations_of(words_in(text))}
    entries = await record.entries(tx, kind=record.Kind.FORCE, limit=-1) if said else []
    quotes = {phrase for phrase, _ in phrases_in(reason) if phrase in said} | {
        phrase
        for entry in entries
        for text in entry.body.values()
        for phrase, _ in phrases_in(text)
        if phrase in said and said[phrase] <= entry.at
    }
    for phrase in map(" ".join, quotes):
        await tx.run("INSERT OR IGNORE INTO quoted_in_reasons VALUES (?, ?)", sender_id, phrase)


async def take(tx: Transaction, sender_id: str) -> set[Phrase]:
    rows = await tx.rows(
        "DELETE FROM quoted_in_reasons WHERE sender_id = ? RETURNING phrase", sender_id
    )
    return {tuple(phrase.split(" ")) for (phrase,) in rows}


async def texts(tx: Transaction) -> tuple[set[int], set[int]]:
    """The stored texts in which she was shown operators' reasons, and those of forced seeds."""
    rows = await tx.rows("SELECT id, path FROM texts WHERE author GLOB 'operator *'")
    seeds = {id_ for id_, path in rows if path == WritePath.FORCED_SEED.label}
    return {id_ for id_, _ in rows} - seeds, seeds
