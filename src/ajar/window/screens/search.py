"""Search over her story: what any seat or resident said, her seeds, and what she opened."""

import json
import re

from ajar.house.audit.purposes import Purpose
from ajar.house.audit.trace import PHRASE_CHARACTERS, as_phrase, is_indexed
from ajar.house.errors import UsageError
from ajar.house.prompts.write_paths import WritePath
from ajar.house.text import one_line
from ajar.window.visit import Values, Visit

HITS = 30
MATCHES, TEXTS = 5000, 60_000
"""How far back one page looks, with the index and without, so that none is slow."""
AROUND = 110
_PATHS = (WritePath.OPENED, WritePath.FIRST_SEED, WritePath.OFFERED_SEED, WritePath.FORCED_SEED)


async def search(visit: Visit) -> Values:
    tx, sought = visit.tx, visit.text("q")
    if len(sought) > PHRASE_CHARACTERS:
        raise UsageError(f"Search for at most {PHRASE_CHARACTERS} characters.")
    terms = [a or b for a, b in re.findall(r'"\s*([^"]*[^"\s])\s*"|([^"\s]+)', sought)]
    if not terms:
        return {"sought": sought, "hits": [], "earlier": None}
    matches, earlier = await _matches(visit, terms)
    rows = await tx.rows(
        "SELECT texts.id, texts.at, text, path, during, number, seat, purpose"
        " FROM (SELECT value FROM json_each(?)) hit"
        " CROSS JOIN texts ON texts.id = hit.value LEFT JOIN calls ON calls.id = call"
        " WHERE letter IS NULL AND (path IN (SELECT value FROM json_each(?))"
        " OR (texts.id = words AND purpose != ?)) AND (during IS NOT 'wake'"
        " OR number NOT IN (SELECT wake FROM room_readings WHERE private)) LIMIT ?",
        json.dumps(matches),
        json.dumps([path.label for path in _PATHS]),
        Purpose.DIAL,
        HITS,
    )
    return {
        "sought": sought,
        "hits": [dict(row) | {"parts": _excerpt(row["text"], terms)} for row in rows],
        "earlier": rows[-1]["id"] if len(rows) == HITS else earlier,
    }


async def _matches(visit: Visit, terms: list[str]) -> tuple[list[int], int | None]:
    """The newest texts that hold every term, and where the looking stopped if it stopped short."""
    tx = visit.tx
    before = visit.number("before") or 1 + (await tx.value("SELECT max(id) FROM texts") or 0)
    if all(map(is_indexed, terms)):
        rows = await tx.rows(
            "SELECT rowid FROM texts_index WHERE texts_index MATCH ? AND rowid < ?"
            " ORDER BY rowid DESC LIMIT ?",
            *(" ".join(map(as_phrase, terms)), before, MATCHES),
        )
        return [id_ for (id_,) in rows], rows[-1][0] if len(rows) == MATCHES else None
    rows = await tx.rows(
        f"SELECT id FROM texts WHERE id BETWEEN ? AND ? {' AND instr(text, ?)' * len(terms)}"
        " ORDER BY id DESC",
        *(before - TEXTS, before - 1, *terms),
    )
    return [id_ for (id_,) in rows], before - TEXTS if before > TEXTS + 1 else None


def _excerpt(text: str, terms: list[str]) -> list[str]:
    """The text round the first match, in parts of which every second is a match."""
    edges = {term: r"\b" if is_indexed(term) else "" for term in terms}
    either = "|".join(f"{edge}{re.escape(term)}{edge}" for term, edge in edges.items())
    pattern, text = re.compile(f"({either})", re.IGNORECASE), " ".join(text.split())
    if (found := pattern.search(text)) and (start := found.start() - AROUND) > 0:
        text = "…" + re.sub(r"^\S{0,30} ", "", text[start:])
    return pattern.split(one_line(text, 3 * AROUND))
