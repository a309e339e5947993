"""`/tools`: a private card for each call that waits for an approval, and each changed tool."""

from collections.abc import Sequence
from typing import Self

import discord
from discord import app_commands, ui

from ajar.bot.commands import embeds
from ajar.bot.commands.common import (
    Commands,
    Interaction,
    OperatorButtons,
    acknowledge,
    signer,
    tell,
)
from ajar.house.text import counted
from ajar.mcp import approvals, cards, definitions

MOST_SHOWN = 10
BUTTON_SECONDS = 86_400
"""They outlive any card, so that a late click is told why nothing happens."""


@app_commands.command(description="Decide on residents' tool calls, and on changed MCP tools.")
async def tools(interaction: Interaction) -> None:
    bot = interaction.client
    async with bot.db.read() as tx:
        waiting, changes = await cards.waiting(tx), await definitions.withheld(tx)
    shown: list[tuple[str, Sequence[tuple[str, str]], ui.View]] = [
        *(("A call waits: nothing has run", c.rows(bot.settings), Decision(c.id)) for c in waiting),
        *(("A changed tool is withheld", c.rows(), Acceptance(c.id)) for c in changes),
    ]
    for title, rows, view in shown[:MOST_SHOWN]:
        await interaction.followup.send(**embeds.table(title, rows), view=view, ephemeral=True)
    if not shown:
        await tell(interaction, "No call waits for an approval, and no tool is withheld.")
    elif rest := shown[MOST_SHOWN:]:
        await tell(interaction, f"`/tools` shows {counted(len(rest), 'more card')} after these.")


class Decision(OperatorButtons):
    """The buttons grant nothing: the card decides whether it can still be spent."""

    def __init__(self, card: str) -> None:
        super().__init__(timeout=BUTTON_SECONDS)
        self._card = card

    @ui.button(label="Approve", style=discord.ButtonStyle.primary)
    async def approve(self, interaction: Interaction, _: ui.Button[Self]) -> None:
        await acknowledge(interaction)
        bot = interaction.client
        outcome = await approvals.approve(bot.home, bot.db, self._card, signer(interaction))
        rows = [("Her next wake gets", outcome.text or "Word of this")]
        await interaction.followup.send(**embeds.table(outcome.told, rows), ephemeral=True)

    @ui.button(label="Decline")
    async def decline(self, interaction: Interaction, _: ui.Button[Self]) -> None:
        await acknowledge(interaction)
        async with interaction.client.db.write() as tx:
            await cards.decline(tx, self._card, signer(interaction))
        await tell(interaction, "It is declined, and nothing was run.")


class Acceptance(OperatorButtons):
    def __init__(self, change: str) -> None:
        super().__init__(timeout=BUTTON_SECONDS)
        self._change = change

    @ui.button(label="Accept", style=discord.ButtonStyle.primary)
    async def accept(self, interaction: Interaction, _: ui.Button[Self]) -> None:
        await acknowledge(interaction)
        async with interaction.client.db.write() as tx:
            await definitions.accept(tx, self._change, signer(interaction))
        await tell(interaction, "It can be used again, as it now is.")


COMMANDS: Commands = (tools,)
