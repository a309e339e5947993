"""The language in which the bot speaks to a member.

Discord tells a member's locale only with a command, so it is remembered for their plain messages.
"""

import discord
from discord import app_commands

from ajar.bot.session import Bot
from ajar.house.messages import ENGLISH, language_of, say


def of_house(bot: Bot) -> str:
    """Only a community server has a locale of its own. Any other says `en-US`."""
    return language_of(bot.settings.council.language, bot.server and bot.server.preferred_locale)


def of_caller(interaction: discord.Interaction[Bot]) -> str:
    return language_of(interaction.locale, of_house(interaction.client))


async def of_member(bot: Bot, user_id: int) -> str:
    async with bot.db.read() as tx:
        known = await tx.value("SELECT language FROM discord_languages WHERE user_id = ?", user_id)
    return language_of(known, of_house(bot))


async def remember(interaction: discord.Interaction[Bot]) -> None:
    """Nothing is stored of a member who shares the house's language."""
    bot, user_id, language = interaction.client, interaction.user.id, of_caller(interaction)
    if language != await of_member(bot, user_id):
        async with bot.db.write() as tx:
            await tx.run("DELETE FROM discord_languages WHERE user_id = ?", user_id)
            if language != of_house(bot):
                await tx.run("INSERT INTO discord_languages VALUES (?, ?)", user_id, language)


def described(name: str) -> app_commands.locale_str:
    """The description of a command or an option, which each member sees in their language."""
    return app_commands.locale_str(say(ENGLISH, f"command.{name}"), key=f"command.{name}")


class Descriptions(app_commands.Translator):
    async def translate(
        self, string: app_commands.locale_str, locale: discord.Locale, context: object
    ) -> str | None:
        key, language = string.extras.get("key"), language_of(locale)
        return say(language, key) if key and language != ENGLISH else None
