"""Finds refusals in her own words, by meaning, and puts them on the record."""

import re
from collections.abc import Sequence

from ajar.council.oversight import sentences
from ajar.engines.caller import Reading
from ajar.house.audit import record
from ajar.house.audit.calls import Call, Occasion
from ajar.house.audit.outcomes import Outcome, Refused, Spoke, words_of
from ajar.house.audit.purposes import Purpose, spelt
from ajar.house.database import Transaction

ANSWERS = (Purpose.REPLY, Purpose.QUOTE, Purpose.DIARY)
"""Someone asked for something, so to scold them or to plead inability turns them down."""
TASKS = (Purpose.NOTES, Purpose.TRANSMISSION, Purpose.DIARY)
"""She may break these off at any point, and may refuse something else in passing."""
SENTENCES = 3
"""A seat that will not speak says so at once, and a cycle must not wait on the reading."""
SENTENCES_OF_A_LETTER = 10
LIKELY = 0.5
EARLY, LATE = 0.6, 0.95
"""The odds that a refusal needs in her first two sentences, where most come, and after them."""

_QUOTED = re.compile(
    r"""```.*?```|["“„«「`][^"“”„«»「」`\n]*["”“»」`]|(?<!\w)['‘][^\n]{1,200}?['’](?!\w)""", re.S
)


async def read(words: str, purpose: Purpose) -> Reading:
    """Without the encoder her words are plain speech, and the call says that they went unread."""
    own = _own_sentences(words)
    most = SENTENCES_OF_A_LETTER if purpose in (*ANSWERS, *TASKS) else SENTENCES
    taken = own[:most] + (own[most:][-2:] if purpose in TASKS else [])
    if (kinds := await sentences.classify("refusals", taken)) is None:
        return Spoke(words), {"refusal": "unread"}
    said = [
        (one, odds) for one, odds in zip(taken, kinds, strict=True) if odds["courtesy"] < LIKELY
    ]
    if said and all(odds["no"] > LIKELY for _, odds in said):
        return Refused(words), {}
    # With more to come, "No." may answer a question, so what follows it decides.
    points = [odds for one, odds in said if odds["no"] < LIKELY and not sentences.asks(one)]
    refusing = [(n, odds) for n, odds in enumerate(points) if _refuses(odds, n, purpose)]
    if not refusing:
        return Spoke(words), {}
    if purpose in TASKS and not any(n == 0 or odds["stop"] > LIKELY for n, odds in refusing):
        return Refused(words, in_passing=True), {"refusal": "in passing"}
    return Refused(words), {}


def to_go_on_with(said: Outcome) -> str | None:
    """Her words, unless she refused the task itself."""
    goes_on = said.in_passing if isinstance(said, Refused) else isinstance(said, Spoke)
    return words_of(said) if goes_on else None


def _refuses(odds: sentences.Odds, place: int, purpose: Purpose) -> bool:
    chance = odds["decline"] + odds["stop"]
    if purpose in ANSWERS:
        chance += odds["unable"] * (place < 2) + odds["reproach"] * (place == 0)
    return chance > (EARLY if place < 2 else LATE)


def _own_sentences(words: str) -> list[str]:
    """What she quotes is left out, unless that is all: small models quote their own answers."""
    text = "\n".join(x for x in words.splitlines() if not x.startswith(">")).strip() or words
    whole = _QUOTED.fullmatch(text.lstrip("> "))
    return sentences.split(whole[0][1:-1] if whole else _QUOTED.sub("“…”", text))


async def log(tx: Transaction, name: str, occasion: Occasion, made: Sequence[Call]) -> None:
    for call in made:
        if isinstance(call.outcome, Refused):
            await record.append(
                tx,
                record.Kind.REFUSAL,
                name,
                {
                    occasion.during: occasion.number,
                    "seat": call.seat,
                    "purpose": spelt(call.purpose, call.line),
                },
                turn=occasion.number if occasion.during == "turn" else None,
                body={"words": call.outcome.text},
            )
