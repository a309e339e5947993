"""`/reach`: a private card with Approve and Cancel, then a private draft."""

from typing import Self

import discord
from discord import app_commands, ui

from ajar.bot.addresses import identifier
from ajar.bot.commands import embeds
from ajar.bot.commands.common import Commands, Interaction, OperatorButtons, acknowledge, tell
from ajar.house.errors import UsageError
from ajar.reach import wording
from ajar.reach.core.card import CARD_SECONDS, Person, Request
from ajar.reach.core.handoff import Draft
from ajar.reach.core.route import Route
from ajar.reach.setup import reachable, route_of


@app_commands.command(description="Ask a cloud model one question, after a preview.")
@app_commands.describe(
    model="A model on a server, from ajar.toml",
    query="The question",
    evidence="Allow one search, and send excerpts from it",
    search="The exact text to find; the question, if left out",
)
async def reach(
    interaction: Interaction,
    model: str,
    query: str,
    evidence: bool = False,
    search: str | None = None,
) -> None:
    request = Request.of(model, query, evidence=evidence, search=search)
    route = route_of(interaction.client.home, interaction.client.db)
    card = await route.preview(_person(interaction), request)
    await interaction.followup.send(
        **embeds.table("Reach: nothing has been sent", wording.card_rows(card)),
        view=Decision(route, card.id),
        ephemeral=True,
    )


@reach.autocomplete("model")
async def _models(interaction: Interaction, typed: str) -> list[app_commands.Choice[str]]:
    try:
        names = reachable(interaction.client.home.settings())  # as the route reads them
    except UsageError:  # the command itself says what is wrong with the file
        return []
    return embeds.choices({name: name for name in names}, typed)


class Decision(OperatorButtons):
    """The buttons grant nothing: the route decides who may spend the card, and spends it once."""

    def __init__(self, route: Route, card: str) -> None:
        # They outlive the card, so that a late click is told why nothing happens.
        super().__init__(timeout=CARD_SECONDS * 12)
        self._route = route
        self._card = card

    @ui.button(label="Approve", style=discord.ButtonStyle.primary)
    async def approve(self, interaction: Interaction, _: ui.Button[Self]) -> None:
        await acknowledge(interaction)
        draft = await self._route.approve(_person(interaction), self._card)
        wording.require_answer(draft)
        await _show(interaction, draft)

    @ui.button(label="Cancel")
    async def cancel(self, interaction: Interaction, _: ui.Button[Self]) -> None:
        await interaction.response.defer()
        await self._route.cancel(_person(interaction), self._card)
        await interaction.edit_original_response(
            content="Cancelled. Nothing was sent.", embed=None, attachments=[], view=None
        )


async def _show(interaction: Interaction, draft: Draft) -> None:
    await tell(interaction, f"**{embeds.plain(wording.draft_label(draft))}**\n{draft.reply.text}")
    await interaction.followup.send(
        **embeds.table("Sources and cost", wording.draft_rows(draft)), ephemeral=True
    )


def _person(interaction: Interaction) -> Person:
    return Person(identifier(interaction.user.id), interaction.user.name)


COMMANDS: Commands = (reach,)
