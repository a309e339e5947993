"""Each act of force. Its reason is the operator's own text, so it is searched for others' words."""

import re
import sqlite3
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import groupby

from ajar.house.audit.record import Kind
from ajar.house.audit.trace import as_phrase
from ajar.house.database import Transaction
from ajar.house.privacy import members
from ajar.house.privacy.erasure import Clean
from ajar.house.prompts.text_store import ERASED
from ajar.house.prompts.write_paths import WritePath
from ajar.pages.facts import entries_of, fact

QUOTED_WORDS = 6
"""So many words in a row are taken for a quotation. Fewer are often shared by chance."""

_MENTION = re.compile(r"<@!?\d+>|\b\d{17,20}\b")
_WORD = re.compile(r"[^\W_]+")

Span = tuple[int, int]


@dataclass(frozen=True)
class Act:
    entry: int
    at: int | None
    by: str
    act: str | None
    reason: list[str | None]
    """Its runs of text. None stands for a run that is left out."""
    ended_at: int | None
    """Of a pause."""


async def gather(tx: Transaction) -> list[Act]:
    """Newest first."""
    senders = await members.names(tx)
    acts = []
    for seq, at, by, act, why, resumed in await _forces(tx):
        why = why or ERASED
        private = [found.span() for found in _MENTION.finditer(why)]
        private += [*_names_in(why, senders, by), *await _quotations_in(tx, why)]
        ended = resumed if act == WritePath.PAUSE.label else None
        acts.append(Act(seq, at, by, act, _without(why, private), ended))
    return acts


async def to_erase(
    tx: Transaction, names: Collection[str], left: Mapping[int, str | None]
) -> dict[int, Clean]:
    """What takes out of each reason the parts that `gather` could not find after an erasure.

    `names` are about to go, and `left` is what is to remain of each text that changes.
    """
    cleaners: dict[int, Clean] = {}
    for seq, _, by, _, why, _ in await _forces(tx):
        why = why or ERASED
        gone = list(_names_in(why, names, by))
        for (start, end), text in (await _quotations_in(tx, why)).items():
            if text in left and _spaced(why[start:end]) not in _spaced(left[text] or ""):
                gone.append((start, end))
        if gone:
            remains = "".join(run or ERASED for run in _without(why, gone))
            cleaners[seq] = partial(_swapped, why, remains)
    return cleaners


async def _forces(tx: Transaction) -> list[sqlite3.Row]:
    """Of a body it reads the reason alone: a forced seed may be her words."""
    return await tx.rows(
        f"SELECT seq, at, actor, {fact('act')} AS act,"
        " CAST(json_extract(iif(json_valid(body), body, NULL), '$.why') AS TEXT) AS why,"
        f" (SELECT at FROM {entries_of(Kind.RESUME)} WHERE seq > f.seq ORDER BY seq) AS resumed"
        f" FROM {entries_of(Kind.FORCE)} f LEFT JOIN record_bodies USING (seq) ORDER BY seq DESC"
    )


def _spaced(text: str) -> str:
    return f" {' '.join(_WORD.findall(text.casefold()))} "


def _swapped(old: str, new: str, text: str) -> str:
    return new if text == old else text


def _names_in(reason: str, senders: Collection[str], signed: str) -> Iterator[Span]:
    """An operator who is a member too has just `signed` that name."""
    folded = reason.casefold()
    # Only a Latin letter or a digit continues a name: many scripts put no space round one.
    names = [
        rf"(?<![a-z0-9]){re.escape(name)}(?![a-z0-9])"
        for name in senders
        if name.casefold() in folded and name.casefold() != signed.casefold()
    ]
    for pattern in names:
        yield from (found.span() for found in re.finditer(pattern, reason, re.IGNORECASE))


async def _quotations_in(tx: Transaction, reason: str) -> dict[Span, int]:
    """Runs of words that first entered from a model, a letter or a member, and in which text."""
    words, found = list(_WORD.finditer(reason)), {}
    for first, last in zip(words, words[QUOTED_WORDS - 1 :], strict=False):
        start, end = first.start(), last.end()
        if text := await tx.value(
            "SELECT id FROM texts WHERE id = ("
            "  SELECT rowid FROM texts_index WHERE texts_index MATCH ? ORDER BY rowid LIMIT 1)"
            " AND (path IS NULL AND author != 'house' OR EXISTS ("
            "  SELECT 1 FROM blocks WHERE blocks.text = texts.id AND from_member))",
            as_phrase(reason[start:end]),
        ):
            found[start, end] = text
    return found


def _without(text: str, spans: Collection[Span]) -> list[str | None]:
    hidden = {at for start, end in spans for at in range(start, end)}
    return [
        None if is_hidden else "".join(text[at] for at in run)
        for is_hidden, run in groupby(range(len(text)), hidden.__contains__)
    ]
