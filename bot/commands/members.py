"""`/nova` and `/help`: how a member meets her."""

from collections.abc import Iterable, Iterator
from functools import partial

from discord import app_commands

from ajar.bot.commands.common import FOR_MEMBERS, Commands, Interaction, tell
from ajar.bot.languages import described, of_caller
from ajar.council import activity
from ajar.council.diary import pages
from ajar.house.messages import say
from ajar.house.settings import Settings
from ajar.mailbox.files import LIMITS


@app_commands.command(description=described("nova"), extras=FOR_MEMBERS)
async def nova(interaction: Interaction) -> None:
    bot, words = interaction.client, partial(say, of_caller(interaction))
    async with bot.db.read() as tx:
        state, opened = await activity.state(tx), await activity.mail_last_opened(tx)
        latest = await pages.latest(tx, 1)
    lines = [
        words(f"state.{state}", name=bot.settings.council.name),
        words("nova.opened", at=f"<t:{int(opened)}:R>") if opened else words("nova.never_opened"),
        *(f"\n{words('nova.page', at=f'<t:{int(page.at)}:f>')}\n{page.text}" for page in latest),
    ]
    await tell(interaction, "\n".join(lines if latest else [*lines, words("nova.no_page")]))


@app_commands.command(name="help", description=described("help"), extras=FOR_MEMBERS)
async def help_(interaction: Interaction) -> None:
    language = of_caller(interaction)
    lines = "\n- ".join(_help(interaction.client.settings, language))
    await tell(interaction, f"{lines}\n{say(language, 'translation.note')}")


def _help(settings: Settings, language: str) -> Iterator[str]:
    discord, mail, words = settings.discord, settings.mail, partial(say, language)

    def about(key: str, ids: Iterable[int | None]) -> list[str]:
        places = ", ".join(f"<#{id_}>" for id_ in sorted(filter(None, ids)))
        return [words(key, places=places)] if places else []

    open_ids = {*discord.open_letter_channel_ids}
    yield words("help.who", name=settings.council.name)
    yield words("help.write")
    yield from about("help.channels", {*discord.letter_channel_ids} - open_ids)
    yield words("help.wait")
    yield words("help.limits", letters=mail.max_waiting, characters=mail.max_characters)
    yield words("files.help", **LIMITS)
    yield words("help.private")
    yield from about("help.open_channels", open_ids)
    yield words("help.nova")
    yield from about("help.diary", [discord.diary_channel_id])
    for key in settings.residents:
        command = "/sage" if key == "sage" else f"/sage resident:{key}"
        yield words("help.resident", name=settings.name_of(key), command=command)
    yield from about("help.room", [discord.shared_channel_id] if settings.residents else [])
    yield words("help.privacy")


COMMANDS: Commands = (nova, help_)
