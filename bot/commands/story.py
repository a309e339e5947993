"""`/story`."""

from discord import app_commands

from ajar.bot.commands import embeds
from ajar.bot.commands.common import Commands, Interaction, tell
from ajar.bot.splitting import FILE_BYTES, MESSAGE_CHARACTERS, length
from ajar.doors import story as stories
from ajar.house.clock import start_of_span
from ajar.house.errors import UsageError


@app_commands.command(description="Read her seeds, answers and diary, and the residents' posts.")
@app_commands.describe(since="How far back, such as 12h or 7d. One day by default")
async def story(interaction: Interaction, since: str = "1d") -> None:
    bot = interaction.client
    async with bot.db.read() as tx:
        text = stories.as_text(await stories.since(tx, bot.settings, start_of_span(since, tx.now)))
    if len(text.encode()) > FILE_BYTES:
        raise UsageError("That is too long for Discord. Ask for less, or run `ajar story`.")
    if length(text) <= MESSAGE_CHARACTERS:
        await tell(interaction, embeds.plain(text))
    else:
        await interaction.followup.send(file=embeds.file("story.txt", text), ephemeral=True)


COMMANDS: Commands = (story,)
