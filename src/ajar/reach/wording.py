"""A card and a draft in words, the same in a terminal and on Discord."""

from collections.abc import Iterable

from ajar.house.clock import iso
from ajar.house.errors import AjarError
from ajar.house.text import counted, one_line
from ajar.reach.core.card import Card, dollars
from ajar.reach.core.evidence import Findings, Source
from ajar.reach.core.handoff import Draft

Rows = list[tuple[str, str]]


def card_rows(card: Card) -> Rows:
    request, terms, to = card.claim.request, card.terms, card.terms.destination
    evidence = [("Evidence", "none")]
    if terms.scope is not None:
        evidence = [
            ("Search", f"“{request.search}”, exactly, under {terms.scope.root}"),
            ("May inspect", ", ".join(terms.scope.inspect)),
            ("May send", ", ".join(terms.scope.send)),
            ("Evidence", f"at most {counted(card.max_characters, 'character')}"),
        ]
    return [
        ("Question", request.question),
        ("Destination", f"{to.name or request.model} at {to.url}"),
        *evidence,
        (
            "Tokens",
            f"about {card.estimated_input_tokens:,} in, at most {terms.max_output_tokens:,} out",
        ),
        ("Cost", f"at most {dollars(card.cost_ceiling)}"),
        ("Allows", f"{'1 search' if card.searches else '0 searches'}, 1 generation, 0 fallbacks"),
        ("Uses", "; ".join(f"{part.name} (can {', '.join(part.can)})" for part in card.parts)),
        ("Lacks", ", ".join(card.lacks)),
        ("Ends", f"on first use, or at {iso(card.claim.expires_at)}"),
    ]


def require_answer(draft: Draft) -> None:
    """A refusal or a silence is an error, and is never shown as an answer."""
    reply = draft.reply
    if reply.outcome == "refused":
        what = f"refused: “{one_line(reply.text, 500)}”" if reply.text.strip() else "refused"
    elif reply.outcome == "silent":
        what = "said nothing" + (" before its token limit" if reply.ending == "cut" else "")
    else:
        return
    raise AjarError(f"{_author(draft)} {what}. It was not asked again. Used: {_used(draft)}.")


def draft_label(draft: Draft) -> str:
    return f"Draft by {_author(draft)}, a cloud model. It is no resident's voice, and is not kept."


def draft_rows(draft: Draft) -> Rows:
    rows = [("Sources", _listed(draft.sources) or "none were sent")]
    if draft.findings is not None:
        rows.append(("Searched", _searched(draft.findings, len(draft.sources))))
        if draft.findings.withheld:
            rows.append(("Withheld", _listed(draft.findings.withheld)))
    if draft.reply.ending == "cut":
        rows.append(("Cut", "the answer stopped at a token limit"))
    return [*rows, ("Used", _used(draft))]


def _author(draft: Draft) -> str:
    """What the server says answered, which may not be what was asked for."""
    asked = draft.card.terms.destination.name or draft.card.claim.request.model
    served = one_line(draft.reply.served_by or asked, 80)
    return served if served == asked else f"{served} (asked as {asked})"


def _listed(sources: Iterable[Source]) -> str:
    return "\n".join(
        f"{one_line(source.path, 200)} (matches: {source.matches:,}, sha256 {source.sha256[:12]})"
        for source in sources
    )


def _searched(findings: Findings, sent: int) -> str:
    text = f"{counted(findings.searched, 'file')}: {findings.matched:,} matched, {sent} sent"
    if findings.skipped:
        text += f"; skipped {findings.skipped:,} (linked, large, unreadable or not UTF-8 text)"
    return text if findings.complete else f"{text}; the search reached its limit and is incomplete"


def _used(draft: Draft) -> str:
    usage, cost = draft.reply.usage, draft.cost
    if usage is None or cost is None:
        return "the server did not count its tokens"
    return f"{usage.input_tokens:,} tokens in, {usage.output_tokens:,} out, {dollars(cost)}"
