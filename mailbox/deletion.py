"""Erases one letter's text, in whatever state it is, when its sender deletes it."""

import json
from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import partial

from ajar.house.audit.purposes import OnLetter
from ajar.house.audit.trace import as_phrase
from ajar.house.database import Transaction
from ajar.house.privacy import erasure, forgetting
from ajar.house.privacy.erasers import Scrub
from ajar.house.privacy.erasure import among
from ajar.house.privacy.redaction import Phrase, Redaction, quotations_of, words_in
from ajar.house.prompts.text_store import ERASED

_POSTED = Scrub("post_parts", "text")
_PARTS = "post IN (SELECT id FROM posts WHERE key {})".format


async def erase_letter(tx: Transaction, letter: int) -> None:
    """A waiting letter is withdrawn. A reply that is still queued goes out without quotations."""
    await tx.run(
        "UPDATE letters SET state = 'withdrawn' WHERE id = ? AND state = 'waiting'", letter
    )
    quoted = await tx.value("SELECT text FROM quotations WHERE letter = ?", letter)
    body = await tx.value("SELECT body FROM letter_texts WHERE letter = ?", letter)
    await tx.run("DELETE FROM letter_bodies WHERE letter = ?", letter)
    phrases = await _telling(tx, letter, body or "") | await _telling(tx, letter, quoted or "")
    await tx.run(
        "INSERT OR IGNORE INTO deleted_letters (letter, turn, phrases)"
        " SELECT ?, coalesce(max(id), 0), ? FROM turns",
        letter,
        json.dumps(sorted(phrases)),
    )
    if body and await tx.row("SELECT 1 FROM letters WHERE id = ? AND open AND shown_turn", letter):
        # Her council may have heard it, so its words are followed as a forgotten person's are.
        await forgetting.ask(tx, str(OnLetter(letter)), paced=True)
    # A part that has been tried is looked for on Discord by its text, so that must not change.
    untried = f"{await _replies_to(tx, [letter])} AND tried_at IS NULL"
    await erasure.scrub(tx, Redaction(phrases=phrases).apply, _POSTED, untried)
    await _erase(tx, [letter], {})


async def unfinished(tx: Transaction) -> list[int]:
    """Deleted letters that no turn can be reading any more, and whose replies have gone out."""
    rows = await tx.rows(
        "SELECT letter FROM deleted_letters CROSS JOIN letters ON id = letter"
        " WHERE swept_at IS NULL AND phrases IS NOT NULL"
        " AND NOT EXISTS (SELECT 1 FROM turns WHERE outcome IS NULL AND turns.id <= turn)"
        " AND NOT EXISTS (SELECT 1 FROM posts WHERE posts.state = 'queued'"
        " AND posts.key IN ('reply:' || coalesce(answered_with, letter),"
        " 'unread:' || letter || ':stored', 'unread:' || letter || ':opened'))"
    )
    return [letter for (letter,) in rows]


async def finish(tx: Transaction, letters: Collection[int]) -> None:
    """Erases what was stored of them meanwhile, and quotations in her replies to their senders."""
    by_sender: dict[str, set[Phrase]] = defaultdict(set)
    for sender_id, phrases in await tx.rows(
        "SELECT sender_id, phrases FROM deleted_letters JOIN letters ON id = letter"
        f" WHERE letter {among(letters)} AND phrases != '[]'"
    ):
        by_sender[sender_id].update(map(tuple, json.loads(phrases)))
    left: dict[int, str | None] = {}
    for sender_id, phrases in by_sender.items():
        left |= await _strike(tx, sender_id, phrases)
    await tx.run(f"UPDATE post_parts SET text = ? WHERE {await _replies_to(tx, letters)}", ERASED)
    await _erase(tx, letters, left)
    await tx.run(f"UPDATE deleted_letters SET phrases = NULL WHERE letter {among(letters)}")


async def erase_shown(tx: Transaction, letter: int, shown: Mapping[int, str]) -> None:
    """Erases stored texts that came with a letter, and quotations of them. The letter stays."""
    phrases = {phrase for text in shown.values() for phrase in await _telling(tx, letter, text)}
    sender_id = await tx.value("SELECT sender_id FROM letters WHERE id = ?", letter)
    bodies = await _without_echoes(tx, await _read_with(tx, [letter]))
    left = await _strike(tx, sender_id, phrases) | dict.fromkeys(shown)
    await erasure.erase(tx, left, bodies, {"quoted_messages": 1})


async def unswept(tx: Transaction, seconds_apart: float) -> list[int]:
    """Finished letters that the file's free space may still hold, once a sweep is due."""
    last = await tx.value("SELECT max(swept_at) FROM deleted_letters")
    if last is not None and 0 <= tx.now - last < seconds_apart:
        return []
    rows = await tx.rows(
        "SELECT letter FROM deleted_letters WHERE swept_at IS NULL AND phrases IS NULL"
    )
    return [letter for (letter,) in rows]


async def swept(tx: Transaction, letters: Collection[int]) -> None:
    await tx.run(f"UPDATE deleted_letters SET swept_at = ? WHERE letter {among(letters)}", tx.now)


async def _telling(tx: Transaction, letter: int, body: str) -> frozenset[Phrase]:
    """Its runs of words, and each word that it brought into the house. None if it stayed sealed."""
    if not await tx.row("SELECT 1 FROM texts WHERE letter = ?", letter):
        return frozenset()
    said = words_in(body)
    new = await tx.rows(
        "SELECT key FROM json_each(?) WHERE ? = (SELECT letter FROM texts WHERE id = ("
        " SELECT rowid FROM texts_index WHERE texts_index MATCH value ORDER BY rowid LIMIT 1))",
        json.dumps({word: as_phrase(word) for word in said}),
        letter,
    )
    return frozenset({*quotations_of(said), *((word,) for (word,) in new)})


async def _erase(tx: Transaction, letters: Collection[int], left: dict[int, str | None]) -> None:
    """Her replies, and every stored prompt and output of these letters, with `left` beside them."""
    await tx.run(f"DELETE FROM replies WHERE letter {among(letters)}")
    await tx.run(
        "UPDATE replies SET text = ? WHERE letter IN"
        f" (SELECT answered_with FROM letters WHERE id {among(letters)})",
        ERASED,
    )
    together = await _read_with(tx, letters)
    rows = await tx.rows(
        f"SELECT id FROM texts WHERE letter {among(letters)} AND text NOT NULL"
        " UNION SELECT texts.id FROM texts CROSS JOIN packed_calls ON packed_calls.id = call"
        f" WHERE letter {among(together)} AND text NOT NULL AND path IS NULL"
        f" AND number <= (SELECT max(turn) FROM deleted_letters WHERE letter {among(letters)})"
    )
    bodies = await _without_echoes(tx, together)
    if left := left | dict.fromkeys(id_ for (id_,) in rows):
        await erasure.erase(tx, left, bodies, {"deleted_letters": len(letters)})


async def _strike(
    tx: Transaction, sender_id: str, phrases: Collection[Phrase]
) -> dict[int, str | None]:
    """Takes them out of her replies to a sender. Says what is to be left of the stored texts."""
    clean = Redaction(phrases=frozenset(phrases)).apply
    rows = await tx.rows("SELECT id FROM letters WHERE sender_id = ?", sender_id)
    theirs, posts = among(id_ for (id_,) in rows), among(f"reply:{id_}" for (id_,) in rows)
    await erasure.scrub(tx, clean, Scrub("replies", "text"), f"letter {theirs}")
    sent = f"{_PARTS(posts)} AND (message_id IS NOT NULL OR tried_at IS NULL)"
    await erasure.scrub(tx, clean, _POSTED, sent)
    said = await tx.rows(
        f"SELECT id, text FROM texts WHERE letter {theirs} AND text NOT NULL"
        " AND (path IS NULL OR path = 'correspondence')"
    )
    return {id_: remains for id_, text in said if (remains := clean(text)) != text}


async def _read_with(tx: Transaction, letters: Collection[int]) -> set[int]:
    """They, and the later quick messages whose prompts may have held them."""
    rows = await tx.rows(
        "SELECT later.id FROM letters JOIN letters later USING (burst)"
        f" WHERE letters.id {among(letters)} AND later.id > letters.id"
        " AND EXISTS (SELECT 1 FROM texts WHERE letter = letters.id)"
    )
    return {*letters, *(id_ for (id_,) in rows)}


async def _replies_to(tx: Transaction, letters: Collection[int]) -> str:
    """A `where` for the parts of the posts that answer them, or that name their files."""
    rows = await tx.rows(
        f"SELECT 'reply:' || coalesce(answered_with, id) FROM letters WHERE id {among(letters)}"
    )
    notices = [f"unread:{letter}:{when}" for letter in letters for when in ("stored", "opened")]
    return _PARTS(among([*(key for (key,) in rows), *notices]))


async def _without_echoes(tx: Transaction, letters: Collection[int]) -> dict[int, str]:
    """Takes her refusals of them out of alarms. Says what is to be left of the record's bodies."""
    if not (echoes := await erasure.echoes_of(tx, letters)):
        return {}
    clean = partial(erasure.without, echoes, str)
    alarms = "post IN (SELECT id FROM posts WHERE purpose = 'alarm')"
    await erasure.scrub(tx, clean, Scrub("alarms", "message"))
    await erasure.scrub(tx, clean, _POSTED, alarms)
    return await erasure.cleaned_bodies(tx, clean, {})
