"""A file that was uploaded to Discord. Its link expires, so it is fetched on arrival."""

from dataclasses import replace

import discord

from ajar.bot.session import Bot
from ajar.mailbox.files.uploads import Upload


def attached(bot: Bot, file: discord.Attachment) -> Upload:
    upload = at_address(bot, file.filename, file.size, file.url, file.content_type)
    return replace(upload, description=file.description, seconds=file.duration or 0)


def at_address(bot: Bot, name: str, size: int, url: str, content_type: str | None) -> Upload:
    async def read() -> bytes | None:
        try:
            # Not `Attachment.read`: after a retry, the connection that brought it may be closed.
            return await bot.http.get_from_cdn(url)
        except (discord.NotFound, discord.Forbidden):
            return None

    return Upload(name, size, read, url.partition("?")[0], content_type)


def last_try(upload: Upload) -> Upload:
    """For a letter that can wait no longer: if Discord fails again, the file counts as gone."""

    async def read() -> bytes | None:
        try:
            return await upload.read()
        except discord.HTTPException:
            return None

    return replace(upload, read=read)
