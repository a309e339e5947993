"""Registers the slash commands that the features declare: the `COMMANDS` of modules here."""

import importlib
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from discord import InteractionType, Permissions, app_commands

from ajar.bot import languages
from ajar.bot.commands.common import (
    FOR_MEMBERS,
    Interaction,
    acknowledge,
    explain,
    is_operator,
    tell,
)
from ajar.bot.session import Bot
from ajar.house.errors import StorageError
from ajar.house.messages import say


class Tree(app_commands.CommandTree[Bot]):
    def __init__(self, bot: Bot, modules: Sequence[str]) -> None:
        super().__init__(
            bot,
            allowed_contexts=app_commands.AppCommandContext(guild=True, dm_channel=True),
            allowed_installs=app_commands.AppInstallationType(guild=True),
        )
        for name in modules:
            for command in importlib.import_module(f"ajar.bot.commands.{name}").COMMANDS:
                # Discord heeds this on a whole command, and ignores it on a subcommand.
                if command.extras != FOR_MEMBERS:
                    command.default_permissions = Permissions(administrator=True)
                self.add_command(command)
        bot.event(self.on_app_command_completion)

    async def on_app_command_completion(
        self, interaction: Interaction, command: app_commands.Command[Any, ..., Any]
    ) -> None:
        """Asking what is stored, or for it to be erased, stores nothing."""
        self.client.adopt_handler()
        if command.name not in ("privacy", "forget"):
            with suppress(StorageError):
                await languages.remember(interaction)

    async def interaction_check(self, interaction: Interaction, /) -> bool:
        """A server's administrators can show any command to anyone, so each caller is checked."""
        self.client.adopt_handler()
        command = interaction.command
        whole = getattr(command, "root_parent", None) or command
        if not self.client.serves(interaction.guild_id):
            refusal = "error.server"
        elif whole and whole.extras != FOR_MEMBERS and not is_operator(interaction):
            refusal = "error.operators"
        else:
            return interaction.type is InteractionType.autocomplete or await _taken(interaction)
        if interaction.type is InteractionType.autocomplete:
            await interaction.response.autocomplete([])
        else:
            await tell(interaction, say(languages.of_caller(interaction), refusal))
        return False

    async def on_error(
        self, interaction: Interaction, error: app_commands.AppCommandError, /
    ) -> None:
        await explain(interaction, error)


async def _taken(interaction: Interaction) -> bool:
    """Acknowledges every command. discord.py would pass no error from here to `on_error`."""
    try:
        await acknowledge(interaction)
    except Exception as error:
        await explain(interaction, error)
        return False
    return True
