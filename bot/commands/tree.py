"""Registers the slash commands of every module in this folder that has a `COMMANDS` tuple."""

import importlib
import pkgutil

from discord import InteractionType, app_commands

from ajar.bot import commands
from ajar.bot.commands.common import Interaction, explain, tell
from ajar.bot.session import Bot


class Tree(app_commands.CommandTree[Bot]):
    def __init__(self, bot: Bot) -> None:
        super().__init__(
            bot,
            allowed_contexts=app_commands.AppCommandContext(guild=True, dm_channel=True),
            allowed_installs=app_commands.AppInstallationType(guild=True),
        )
        for found in pkgutil.iter_modules(commands.__path__, f"{commands.__name__}."):
            for command in getattr(importlib.import_module(found.name), "COMMANDS", ()):
                self.add_command(command)

    async def interaction_check(self, interaction: Interaction, /) -> bool:
        self.client.adopt_handler()
        served = self.client.serves(interaction.guild_id)
        if not served and interaction.type is not InteractionType.autocomplete:
            await tell(interaction, "This house serves another server.")
        return served

    async def on_error(
        self, interaction: Interaction, error: app_commands.AppCommandError, /
    ) -> None:
        await explain(interaction, error)
