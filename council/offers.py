"""Offers: new questions drafted from her own words, which she may take as her seed or leave."""

import re
from dataclasses import dataclass

from ajar.council.oversight import her_words
from ajar.council.oversight.figures import figures_in
from ajar.house.audit import record
from ajar.house.database import Transaction
from ajar.house.text import printable

SHORTEST_QUOTE = 4
"""Words."""
LONGEST_DRAFT = 1000
"""Characters, for the quotation and for the question."""

_WORD = re.compile(r"[^\W\d_]+(?:['’]\w+)?")
_SENTENCE_START = re.compile(r"(?:^|[.?!:]\s+)\W*")
_SET_OFF = re.compile(
    r"“([^”]+)”|«([^»]+)»|\"([^\"]+)\"|\*+([^*]+)\*+|`([^`]+)`|(?<!\w)['‘]([^'’]+)['’](?!\w)"
)
_DOTTED = re.compile(r"\b[a-z]{2,}(?:\.[a-z]{2,})+\b")
_NUMBER_WORD = re.compile(
    r"two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|twenty|thirty|forty"
    r"|fifty|sixty|seventy|eighty|ninety|hundred|thousand|million|billion|dozen"
)
# A capital at the start of a sentence may hide a name, so only these go without a source.
_OPENERS = re.compile(
    r"what|why|how|when|where|who|whose|which|is|are|was|were|do|does|did|can|could|would|should"
    r"|will|might|may|must|has|have|if|suppose|imagine|consider|given|since|you|your|in|on|at|to"
    r"|for|from|of|with|without|beyond|after|before|instead|and|but|or|so|the|a|an|this|that|it|now"
)


@dataclass(frozen=True)
class Offered:
    id: int


@dataclass(frozen=True)
class Withheld:
    why: str


async def draft(tx: Transaction, author: str, quote: str, question: str) -> Offered | Withheld:
    """Puts the question on her `offers` channel, if it quotes her and invents nothing."""
    quote, question = (printable(" ".join(part.split())) for part in (quote, question))
    body = {"quote": quote[:LONGEST_DRAFT], "question": question[:LONGEST_DRAFT]}
    if why := await _objection(tx, quote, question):
        await record.append(tx, record.Kind.WITHHELD, author, {}, body=body | {"why": why})
        return Withheld(why)
    offer = await tx.value(
        "INSERT INTO offers (author, quote, question) VALUES (?, ?, ?) RETURNING id",
        author,
        quote,
        question,
    )
    await record.append(
        tx, record.Kind.OFFER, author, {"offer": offer, "event": "offered"}, body=body
    )
    return Offered(offer)


def inventions(question: str, source: str) -> list[str]:
    """The identifiers, numbers, names and titles in `question` that `source` does not have."""
    known = {_stem(word) for word in _WORD.findall(source)} | {"i"}
    starts = {found.end() for found in _SENTENCE_START.finditer(question)}
    invented = sorted(figures_in(question) - figures_in(source))
    invented += [name for name in _DOTTED.findall(question) if name not in source]
    for found in _WORD.finditer(question):
        word = found[0]
        plain_opener = found.start() in starts and _OPENERS.fullmatch(_stem(word))
        special = not word.islower() or _NUMBER_WORD.fullmatch(word)
        if special and not plain_opener and _stem(word) not in known:
            invented.append(word)
    for found in _SET_OFF.finditer(question):
        title = next(filter(None, found.groups())).strip(" .,?!")
        if title.casefold() not in " ".join(source.casefold().split()):
            invented.append(title)
    return invented


def _stem(word: str) -> str:
    return re.split("['’]", word.casefold())[0]


async def _objection(tx: Transaction, quote: str, question: str) -> str | None:
    if not question or max(len(quote), len(question)) > LONGEST_DRAFT:
        return f"a draft needs a question, and neither part may pass {LONGEST_DRAFT} characters"
    if len(quote.split()) < SHORTEST_QUOTE:
        return f"a draft must quote at least {SHORTEST_QUOTE} of her words"
    if (source := await her_words.source_of(tx, quote)) is None:
        return "she is not on record as having said the quoted words"
    if invented := inventions(question, source):
        return f"her words do not hold {', '.join(dict.fromkeys(invented[:5]))}"
    if await tx.row("SELECT 1 FROM offers WHERE question = ?", question):
        return "she has been offered this question before"
    return None
