"""`/audit`: the record, a page at a time."""

from collections.abc import Sequence
from typing import Self

import discord
from discord import app_commands, ui

from ajar.bot.commands import embeds
from ajar.bot.commands.common import Commands, Interaction, OperatorButtons, tell
from ajar.house.audit import record
from ajar.house.audit.record import Entry, Kind
from ajar.house.errors import UsageError

# An embed holds 6,000 characters in all.
PAGE, HEADING, SUMMARY = 10, 120, 460
BUTTON_SECONDS = 3600


@app_commands.command(description="Read the record, newest first.")
@app_commands.describe(kind="Only entries of this kind", turn="Only entries about this turn")
async def audit(
    interaction: Interaction,
    kind: str | None = None,
    turn: app_commands.Range[int, 1] | None = None,
) -> None:
    if kind is not None and kind not in list(Kind):
        raise UsageError(f"There is no such kind. They are: {', '.join(Kind)}.")
    pages = Pages(None if kind is None else Kind(kind), turn)
    if page := await pages.read(interaction, ()):
        await interaction.followup.send(embed=page, view=pages, ephemeral=True)
    else:
        await tell(interaction, "The record has no such entry.")


@audit.autocomplete("kind")
async def _kinds(interaction: Interaction, typed: str) -> list[app_commands.Choice[str]]:
    kinds = {kind.value: kind.value for kind in Kind}
    return embeds.choices(kinds, typed)


class Pages(OperatorButtons):
    """A page is known by where the one before it ended, so new entries shift none but the first."""

    def __init__(self, kind: Kind | None, turn: int | None) -> None:
        super().__init__(timeout=BUTTON_SECONDS)
        self._kind, self._turn = kind, turn
        self._passed: Sequence[int] = ()
        self._last = 0

    async def read(self, interaction: Interaction, passed: Sequence[int]) -> discord.Embed | None:
        """The page that follows those whose last entries are `passed`."""
        async with interaction.client.db.read() as tx:
            entries = await record.entries(
                tx,
                kind=self._kind,
                turn=self._turn,
                before=passed[-1] if passed else None,
                limit=PAGE + 1,
            )
        if not entries:
            return None
        self._passed, self._last = passed, entries[:PAGE][-1].seq
        self.newer.disabled, self.older.disabled = not passed, len(entries) <= PAGE
        return _page(entries[:PAGE], len(passed) + 1)

    @ui.button(label="Newer")
    async def newer(self, interaction: Interaction, _: ui.Button[Self]) -> None:
        await self._turn_to(interaction, self._passed[:-1])

    @ui.button(label="Older")
    async def older(self, interaction: Interaction, _: ui.Button[Self]) -> None:
        await self._turn_to(interaction, (*self._passed, self._last))

    async def _turn_to(self, interaction: Interaction, passed: Sequence[int]) -> None:
        await interaction.response.defer()
        # There is none after a double click on the last page but one.
        if page := await self.read(interaction, passed):
            await interaction.edit_original_response(embed=page, view=self)


def _page(entries: Sequence[Entry], number: int) -> discord.Embed:
    page = discord.Embed(title=f"The record, page {number}")
    for entry in entries:
        turn = "" if entry.turn is None else f", turn {entry.turn}"
        heading = f"{entry.seq}: {entry.kind}{turn}, {entry.at}, by {entry.actor}"
        page.add_field(
            name=embeds.clipped(embeds.plain(heading), HEADING),
            value=embeds.clipped(embeds.plain(entry.summary()), SUMMARY) or "No details",
            inline=False,
        )
    return page


COMMANDS: Commands = (audit,)
