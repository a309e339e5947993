"""`/letter` and `/letters`."""

from babel.dates import format_timedelta
from discord import Attachment, app_commands

from ajar.bot.addresses import DM_PLACE, identifier
from ajar.bot.commands.common import FOR_MEMBERS, Commands, Interaction, tell
from ajar.bot.incoming import attachments
from ajar.bot.languages import described, of_caller
from ajar.council import activity
from ajar.house.database import Transaction
from ajar.house.messages import say
from ajar.mailbox import files, intake, reading, shelf
from ajar.mailbox.files.enclosing import enclose
from ajar.mailbox.letter import Address, Letter

PAGE = 10


@app_commands.command(description=described("letter"), extras=FOR_MEMBERS)
@app_commands.describe(text=described("text"), open=described("open"), file=described("file"))
async def letter(
    interaction: Interaction, text: str, open: bool = False, file: Attachment | None = None
) -> None:
    bot, user = interaction.client, interaction.user
    incoming = intake.Incoming(
        sender_id=identifier(user.id),
        sender=user.display_name,
        place=DM_PLACE,
        body=text,
        key=identifier(interaction.id),
        address=Address.of_person(identifier(user.id)),
        open=open,
        private=True,
        language=of_caller(interaction),
    )
    if file is not None:
        upload = attachments.last_try(attachments.attached(bot, file))
        incoming = await enclose(bot.settings, incoming, [text, upload])
    async with bot.db.write() as tx:
        verdict = await intake.receive(tx, bot.settings, incoming)
    if isinstance(verdict, intake.TurnedAway):
        await tell(interaction, verdict.why)
    else:
        notice = intake.stored_notice(bot.settings, incoming)
        notice += f" {say(incoming.language, 'letter.by_dm')}"
        await tell(
            interaction, f"{notice}\n{files.notice(incoming.language, incoming.unread)}".strip()
        )


@app_commands.command(description=described("letters"), extras=FOR_MEMBERS)
@app_commands.describe(page=described("page"))
async def letters(interaction: Interaction, page: app_commands.Range[int, 1, 10_000] = 1) -> None:
    bot, language = interaction.client, of_caller(interaction)
    async with bot.db.read() as tx:
        found = await shelf.with_replies(
            tx, sender_id=identifier(interaction.user.id), limit=page * PAGE + 1
        )
        shown = found[::-1][(page - 1) * PAGE : page * PAGE][::-1]
        deleted = await shelf.deleted(tx, [letter for letter, _ in shown])
        line = [letter.burst or letter.id for letter in await reading.next_in_line(tx, -1)]
        outlook = await _outlook(tx, language, bot.settings.council.name)
    if not shown:
        await tell(interaction, say(language, "letters.none", page=page, count=len(found)))
        return
    # A reply ends its message, or a code block that she left open would swallow the next entry.
    text = ""
    for letter, reply in shown:
        text += f"{_heading(letter, language, line, deleted=letter.id in deleted)}\n"
        if reply is not None and not letter.answered_with:
            await tell(interaction, text + reply)
            text = ""
    if any(letter.state == "waiting" for letter, _ in shown):
        text += f"{outlook}\n"
    if len(found) > page * PAGE:
        text += say(language, "letters.older", page=str(page + 1))
    await tell(interaction, text)


def _heading(letter: Letter, language: str, line: list[int], *, deleted: bool) -> str:
    at, standing = f"<t:{int(letter.at)}:f>", letter.standing_in(language)
    told = [say(language, "letters.heading", at=at, count=letter.characters, standing=standing)]
    if letter.state == "waiting":
        place = line.index(letter.burst or letter.id) + 1
        told.append(say(language, "letters.place", place=place, count=len(line)))
    told += [say(language, "letters.open")] * letter.open
    return " ".join(told + [say(language, "letters.deleted")] * deleted)


async def _outlook(tx: Transaction, language: str, name: str) -> str:
    if await activity.state(tx) == "paused":
        return say(language, "state.paused", name=name)
    if (seconds := await shelf.usual_wait(tx)) is None:
        return say(language, "letters.no_usual_wait")
    wait = format_timedelta(round(seconds), "minute", threshold=1.5, locale=language)
    return say(language, "letters.usual_wait", wait=wait)


COMMANDS: Commands = (letter, letters)
