"""`ajar reach`: one previewed question to a cloud model."""

import os
from dataclasses import asdict
from typing import Annotated

import typer

from ajar.commands.common import Json, command, opened, print_json, print_table, print_text
from ajar.house.clock import iso
from ajar.reach import wording
from ajar.reach.core.card import Card, Person, Request
from ajar.reach.core.evidence import Source
from ajar.reach.core.handoff import Draft
from ajar.terminal.login import user_name

app = typer.Typer(
    name="reach", help="Ask a cloud model one question, after a preview.", no_args_is_help=True
)


@command(app)
async def preview(
    model: Annotated[str, typer.Option(help="The name of a model on a server, from ajar.toml.")],
    query: Annotated[str, typer.Option(help="The question.")],
    evidence: Annotated[
        bool, typer.Option("--evidence", help="Allow one search, and send excerpts from it.")
    ] = False,
    search: Annotated[
        str | None, typer.Option(help="The exact text to find. The question, if left out.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Show the card for a question. Nothing is searched or sent."""
    from ajar.reach.setup import route_of

    request = Request.of(model, query, evidence=evidence, search=search)
    async with opened() as (home, _, db):
        card = await route_of(home, db).preview(_caller(), request)
    if as_json:
        print_json(_card_json(card))
    else:
        print_table(("Card", card.id), wording.card_rows(card))
        print_text(f"\nNothing has been sent. To send it: ajar reach approve {card.id}")


@command(app)
async def approve(
    card: Annotated[str, typer.Argument(help="The card that a preview gave.")],
    as_json: Json = False,
) -> None:
    """Run exactly that card, once."""
    from ajar.reach.setup import route_of

    async with opened() as (home, _, db):
        draft = await route_of(home, db).approve(_caller(), card.strip())
    wording.require_answer(draft)
    if as_json:
        print_json(_draft_json(draft))
    else:
        print_text(f"{wording.draft_label(draft)}\n\n{draft.reply.text}\n")
        print_table(("Card", draft.card.id), wording.draft_rows(draft))


def _caller() -> Person:
    return Person(f"uid:{os.getuid()}", user_name())


def _card_json(card: Card) -> dict[str, object]:
    request, terms = card.claim.request, card.terms
    return {
        "card": card.id,
        "question": request.question,
        "search": request.search,
        "model": request.model,
        "destination": terms.destination.url,
        "evidence": None if terms.scope is None else asdict(terms.scope),
        "estimated_input_tokens": card.estimated_input_tokens,
        "max_output_tokens": terms.max_output_tokens,
        "cost_ceiling": card.cost_ceiling,
        "searches": card.searches,
        "generations": 1,
        "fallbacks": 0,
        "lacks": card.lacks,
        "expires_at": iso(card.claim.expires_at),
    }


def _draft_json(draft: Draft) -> dict[str, object]:
    usage = draft.reply.usage
    return {
        "answer": draft.reply.text,
        "label": wording.draft_label(draft),
        "cut": draft.reply.ending == "cut",
        "sources": [_source_json(source) for source in draft.sources],
        "withheld": [_source_json(s) for s in draft.findings.withheld] if draft.findings else [],
        "input_tokens": usage and usage.input_tokens,
        "output_tokens": usage and usage.output_tokens,
        "cost": draft.cost,
    }


def _source_json(source: Source) -> dict[str, object]:
    return {"path": source.path, "sha256": source.sha256, "matches": source.matches}
