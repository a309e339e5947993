"""An index of the phrases that members have put before a model, outside private letters.

Triggers note each such text as its prompt is stored, and drop its phrases when it is erased.
"""

import hashlib
import json
from collections.abc import Collection

from ajar.house.database import Transaction
from ajar.house.privacy.redaction import RUN, Phrase, phrases_in, quotations_of, words_in

SHORTEST_WORD = 4
AT_ONCE = 200
"""A house from before the index has many texts to catch up on."""

_UNINDEXED = (
    "SELECT id, texts.text FROM heard INDEXED BY heard_unindexed"
    " CROSS JOIN texts ON id = heard.text WHERE NOT indexed ORDER BY heard.text LIMIT ?"
)


async def catch_up(tx: Transaction) -> bool:
    """Says whether there was anything to index."""
    rows = await tx.rows(_UNINDEXED, AT_ONCE)
    for id_, text in rows:
        await tx.run(
            "INSERT OR IGNORE INTO heard_phrases SELECT value, ? FROM json_each(?)",
            id_,
            json.dumps(list(map(_digest, _telling(text or "")))),
        )
        await tx.run("UPDATE heard SET indexed = 1 WHERE text = ?", id_)
    return bool(rows)


async def first_heard(tx: Transaction, phrases: Collection[Phrase]) -> dict[Phrase, int]:
    """Those that a member has said, each with the first text in which one did."""
    sought = {_digest(phrase): phrase for phrase in phrases}
    rows = await tx.rows(
        "SELECT phrase, text FROM json_each(?) CROSS JOIN heard_phrases ON phrase = value",
        json.dumps(list(sought)),
    )
    found = {sought[digest]: text for digest, text in rows}
    async for batch in tx.batches(_UNINDEXED, -1):
        for id_, text in batch:
            found = {phrase: id_ for phrase in _telling(text or "") if phrase in phrases} | found
    return found


def _telling(message: str) -> set[Phrase]:
    """Its words, its runs, and all that follows its sender's name if that is shorter than a run."""
    return {
        *(phrase for phrase, _ in phrases_in(message) if len(phrase) == RUN or _tells(phrase)),
        *quotations_of(words_in(message.partition(": ")[2] or message)),
    }


def _tells(phrase: Phrase) -> bool:
    """Whether it is one word, and long enough to say something. Three digits are."""
    return len(phrase) == 1 and len(phrase[0]) >= SHORTEST_WORD - phrase[0].isdigit()


def _digest(phrase: Phrase) -> int:
    digest = hashlib.blake2b(" ".join(phrase).encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)
