"""`/nova` and `/help`: how a member meets her."""

from collections.abc import Iterable, Iterator

from discord import app_commands

from ajar.bot.commands.common import FOR_MEMBERS, Commands, Interaction, acknowledge, tell
from ajar.bot.presence import STATES
from ajar.council import activity
from ajar.council.diary import pages
from ajar.house.settings import Settings


@app_commands.command(
    description="See what she is doing, and her latest diary page.", extras=FOR_MEMBERS
)
async def nova(interaction: Interaction) -> None:
    await acknowledge(interaction)
    async with interaction.client.db.read() as tx:
        state, opened = await activity.state(tx), await activity.mail_last_opened(tx)
        latest = await pages.latest(tx, 1)
    lines = [
        STATES[state].format(name=interaction.client.settings.council.name),
        "She has not opened her mail yet."
        if opened is None
        else f"She last opened her mail <t:{int(opened)}:R>.",
        f"\n**From her diary, <t:{int(latest[0].at)}:f>**\n{latest[0].text}"
        if latest
        else "She has not written in her diary yet.",
    ]
    await tell(interaction, "\n".join(lines))


@app_commands.command(
    name="help", description="Learn how to write to her, and what to expect.", extras=FOR_MEMBERS
)
async def help_(interaction: Interaction) -> None:
    await tell(interaction, "\n".join(_help(interaction.client.settings)))


def _help(settings: Settings) -> Iterator[str]:
    name, discord, mail = settings.council.name, settings.discord, settings.mail
    yield f"**{name}** is an AI that thinks on her own clock, and reads only what she opens."
    yield "- To write her a letter, send me a DM, mention me, reply to her, or use `/letter`."
    if places := _channels({*discord.letter_channel_ids} - {*discord.open_letter_channel_ids}):
        yield f"- Any message in {places} is a letter too."
    yield (
        "- A letter stays sealed until she opens her mail. That may take minutes or days, and she "
        "may not answer. `/letters` shows what became of yours."
    )
    yield (
        f"- You can have up to {mail.max_waiting:,} waiting, "
        f"of {mail.max_characters:,} characters each."
    )
    yield (
        "- She answers where you wrote, or by DM for `/letter`, and tells nobody else what you "
        "said. With `/letter open:True` her council hears it, and she may speak of it to others."
    )
    if places := _channels(discord.open_letter_channel_ids):
        yield f"- Any message in {places} is such an open letter."
    yield "- `/nova` shows what she is doing, and the latest page of her public diary."
    if discord.diary_channel_id:
        yield f"- Her pages appear in <#{discord.diary_channel_id}>. A reply to one is a letter."
    for key in settings.residents:
        command = "/sage" if key == "sage" else f"/sage resident:{key}"
        yield f"- {settings.name_of(key)}, another AI, lives here too. `{command}` writes to her."
    if settings.residents and discord.shared_channel_id:
        yield f"- The residents may read anything said in <#{discord.shared_channel_id}>."
    yield "- `/privacy` says what is stored and who can read it. `/forget` erases yours."


def _channels(ids: Iterable[int]) -> str:
    return ", ".join(f"<#{id_}>" for id_ in sorted(ids))


COMMANDS: Commands = (nova, help_)
