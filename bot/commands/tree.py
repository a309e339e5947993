"""Registers the slash commands that the features declare: the `COMMANDS` of modules here."""

import importlib
from collections.abc import Sequence

from discord import InteractionType, app_commands

from ajar.bot.commands.common import Interaction, explain, tell
from ajar.bot.session import Bot


class Tree(app_commands.CommandTree[Bot]):
    def __init__(self, bot: Bot, modules: Sequence[str]) -> None:
        super().__init__(
            bot,
            allowed_contexts=app_commands.AppCommandContext(guild=True, dm_channel=True),
            allowed_installs=app_commands.AppInstallationType(guild=True),
        )
        for name in modules:
            for command in importlib.import_module(f"ajar.bot.commands.{name}").COMMANDS:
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
