"""`/culture`: an operator adds a line, under their name."""

import asyncio

from discord import app_commands

from ajar.bot.commands.common import Commands, Interaction, signer, tell
from ajar.senses.culture import LINE_CHARACTERS, add


@app_commands.command(description="Add a line to the culture channel, under your name.")
@app_commands.describe(line="A line of a poem, a saying, a thought")
async def culture(
    interaction: Interaction, line: app_commands.Range[str, 1, LINE_CHARACTERS]
) -> None:
    await asyncio.to_thread(add, interaction.client.home, signer(interaction), line)
    await tell(interaction, "The line is now on the culture channel, under your name.")


COMMANDS: Commands = (culture,)
