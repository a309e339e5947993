"""`/status`, `/paths`, `/why` and `/trace`: an operator's ways of looking, which change nothing."""

from typing import Literal

import discord
from discord import app_commands

from ajar.bot.commands import embeds
from ajar.bot.commands.common import Commands, Interaction, tell
from ajar.council import status as standing
from ajar.council.turn import turns
from ajar.house.audit import trace as tracing
from ajar.house.audit import why as explaining
from ajar.house.audit.calls import Occasion
from ajar.house.prompts.write_paths import MEANINGS, WritePath


@app_commands.command(description="See her seed, her last turn, the mail and any alarms.")
async def status(interaction: Interaction) -> None:
    async with interaction.client.db.read() as tx:
        found = await standing.gather(tx, interaction.client.settings)
    await tell(interaction, embeds.plain("\n".join(found.lines())))


@app_commands.command(description="List every path by which anything reaches her.")
async def paths(interaction: Interaction) -> None:
    for verdict, meaning in MEANINGS.items():
        rows = [(path.label, path.carries) for path in WritePath if path.verdict is verdict]
        await interaction.followup.send(
            **embeds.table(f"{verdict}: {meaning}", rows), ephemeral=True
        )


@app_commands.command(description="See a turn's exact prompts, raw output and second look.")
@app_commands.describe(number="The number of the turn", of="Or of a cycle, a wake or a letter")
async def why(
    interaction: Interaction, number: int, of: Literal["turn", "cycle", "wake", "letter"] = "turn"
) -> None:
    async with interaction.client.db.read() as tx:
        if of == "letter":
            found = await explaining.of_letter(tx, number)
        else:
            found = await explaining.why(tx, Occasion(of, number))
    lines = [found.heading(call) for call, _ in found.calls]
    lines += [f"{entry.kind}: {entry.summary()}" for entry in found.entries]
    summary = embeds.plain("\n".join(lines))
    await interaction.followup.send(
        embed=discord.Embed(
            title=f"{of.capitalize()} {number}",
            description=embeds.clipped(summary, embeds.DESCRIPTION),
        ),
        file=embeds.file(f"{of}-{number}.txt", str(found)),
        ephemeral=True,
    )


@why.autocomplete("number")
async def _turns(interaction: Interaction, typed: str) -> list[app_commands.Choice[int]]:
    if interaction.namespace.of not in (None, "turn"):
        return []
    async with interaction.client.db.read() as tx:
        latest = await turns.latest(tx, embeds.MOST_CHOICES)
    offered = {turn.id: f"{turn.id}: {turn.move or turn.outcome}" for turn in reversed(latest)}
    return embeds.choices(offered, str(typed))


@app_commands.command(description="Find where a phrase first entered, and who wrote it.")
@app_commands.describe(phrase="Whole words, in any case")
async def trace(interaction: Interaction, phrase: str) -> None:
    async with interaction.client.db.read() as tx:
        sightings = await tracing.trace(tx, phrase)
    found = embeds.plain("\n\n".join(map(str, sightings)))
    await tell(interaction, found or "That phrase is in no prompt and no output.")


COMMANDS: Commands = (status, paths, why, trace)
