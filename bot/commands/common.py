"""What slash commands and buttons share: who is an operator, private answers, and errors."""

import logging
from typing import Any

import discord
from discord import app_commands, ui

from ajar.bot.languages import of_caller
from ajar.bot.session import Bot
from ajar.bot.splitting import as_message, split_post
from ajar.doors.backoff import described
from ajar.house.errors import AjarError, StorageError
from ajar.house.messages import say

log = logging.getLogger(__name__)

Interaction = discord.Interaction[Bot]
Commands = tuple[app_commands.Command[Any, ..., None] | app_commands.Group, ...]

FOR_MEMBERS = {"for_members": True}
"""A command's `extras`. Any command without them is for operators alone."""


def is_operator(interaction: Interaction) -> bool:
    """By the roles that Discord sends with each interaction, so a lost role counts at once."""
    bot, user = interaction.client, interaction.user
    if user.id == bot.owner_id:
        return True
    if not isinstance(user, discord.Member) or not bot.serves(interaction.guild_id):
        return False
    if role_id := bot.settings.discord.operator_role_id:
        return user.get_role(role_id) is not None
    return interaction.permissions.administrator


def signer(interaction: Interaction) -> str:
    """The name for the record: the account's own, since anyone can take another's nickname."""
    return interaction.user.name


async def acknowledge(interaction: Interaction) -> None:
    """Comes before any work: Discord waits 3 seconds, and the database may be busy for longer."""
    await interaction.response.defer(ephemeral=True, thinking=True)


async def tell(interaction: Interaction, text: str) -> None:
    """Answers privately, however long the text is."""
    for message in map(as_message, split_post(text)):
        if interaction.response.is_done():
            await interaction.followup.send(**message, ephemeral=True)
        else:
            await interaction.response.send_message(**message, ephemeral=True)


async def explain(interaction: Interaction, error: Exception) -> None:
    """Turns any error into a private message. Only operators see the machine's paths."""
    if isinstance(error, app_commands.CommandInvokeError):
        error = error.original
    match error:
        case StorageError() if not is_operator(interaction):
            log.warning("%s", error)
            text = say(of_caller(interaction), "error.storage")
        case AjarError():
            text = str(error)
        case app_commands.CommandNotFound() | app_commands.CommandSignatureMismatch():
            text = say(of_caller(interaction), "error.changed")
        case _:
            log.error("A command failed: %s", described(error), exc_info=error)
            text = say(of_caller(interaction), "error.fault")
    try:
        await tell(interaction, text)
    except discord.HTTPException as lost:
        log.warning("A command could not be answered: %s", described(lost))


class Buttons(ui.View):
    async def interaction_check(self, interaction: Any, /) -> bool:
        interaction.client.adopt_handler()
        return True

    async def on_error(self, interaction: Any, error: Exception, _: ui.Item[Any], /) -> None:
        await explain(interaction, error)


class OperatorButtons(Buttons):
    async def interaction_check(self, interaction: Any, /) -> bool:
        await super().interaction_check(interaction)
        if not is_operator(interaction):
            raise AjarError(say(of_caller(interaction), "error.operators"))
        return True
