"""Each act of force. Its reason is the operator's own text, so it is searched for others' words."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import groupby

from ajar.pages.facts import entries_of, fact
from house.database import Transaction
from house.paths import WritePath
from house.record import Kind
from house.texts import ERASED
from house.trace import as_phrase
from letters import shelf

QUOTED_WORDS = 6
"""So many words in a row are taken for a quotation. Fewer are often shared by chance."""

_MENTION = r"<@!?\d+>|\b\d{17,20}\b"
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
    """Newest first. Of a body it reads the reason alone: a forced seed may be her words."""
    rows = await tx.rows(
        f"SELECT seq, at, actor, {fact('act')} AS act,"
        " CAST(json_extract(iif(json_valid(body), body, NULL), '$.why') AS TEXT) AS why,"
        f" (SELECT at FROM {entries_of(Kind.RESUME)} WHERE seq > f.seq ORDER BY seq) AS resumed"
        f" FROM {entries_of(Kind.FORCE)} f LEFT JOIN record_bodies USING (seq) ORDER BY seq DESC"
    )
    senders = await shelf.member_names(tx)
    acts = []
    for seq, at, by, act, why, resumed in rows:
        why = why or ERASED
        # An operator who has also written to her has just signed that name.
        others = {name for name in senders if name.casefold() != by.casefold()}
        private = [*_names_in(why, others), *await _quotations_in(tx, why)]
        ended = resumed if act == WritePath.PAUSE.label else None
        acts.append(Act(seq, at, by, act, _without(why, private), ended))
    return acts


def _names_in(reason: str, senders: Collection[str]) -> Iterator[Span]:
    folded = reason.casefold()
    # Only a Latin letter or a digit continues a name: many scripts put no space round one.
    names = [
        rf"(?<![a-z0-9]){re.escape(name)}(?![a-z0-9])"
        for name in senders
        if name.casefold() in folded
    ]
    for pattern in (_MENTION, *names):
        yield from (found.span() for found in re.finditer(pattern, reason, re.IGNORECASE))


async def _quotations_in(tx: Transaction, reason: str) -> list[Span]:
    """Runs of words that first entered the house from a model, a letter or a member."""
    words = list(_WORD.finditer(reason))
    spans = [(a.start(), b.end()) for a, b in zip(words, words[QUOTED_WORDS - 1 :], strict=False)]
    return [
        (start, end)
        for start, end in spans
        if await tx.value(
            "SELECT path IS NULL AND author != 'house' OR EXISTS ("
            "  SELECT 1 FROM blocks WHERE blocks.text = texts.id AND from_member)"
            " FROM texts WHERE id = ("
            "  SELECT rowid FROM texts_index WHERE texts_index MATCH ? ORDER BY rowid LIMIT 1)",
            as_phrase(reason[start:end]),
        )
    ]


def _without(text: str, spans: Collection[Span]) -> list[str | None]:
    hidden = {at for start, end in spans for at in range(start, end)}
    return [
        None if is_hidden else "".join(text[at] for at in run)
        for is_hidden, run in groupby(range(len(text)), hidden.__contains__)
    ]
