"""`/letter` and `/letters`."""

from discord import app_commands

from ajar.bot.addresses import DM_PLACE, identifier
from ajar.bot.commands.common import FOR_MEMBERS, Commands, Interaction, acknowledge, tell
from ajar.house.text import counted
from ajar.mailbox import intake, shelf
from ajar.mailbox.letter import Address, Letter

PAGE = 10


@app_commands.command(
    description="Leave a sealed letter. Any reply comes by DM.", extras=FOR_MEMBERS
)
@app_commands.describe(
    text="What you want to say", open="Let her council hear it. She may then speak of it to others"
)
async def letter(interaction: Interaction, text: str, open: bool = False) -> None:
    await acknowledge(interaction)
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
    )
    async with bot.db.write() as tx:
        verdict = await intake.receive(tx, bot.settings, incoming)
    if isinstance(verdict, intake.TurnedAway):
        await tell(interaction, verdict.why)
    else:
        notice = intake.stored_notice(bot.settings, open=open)
        await tell(interaction, f"{notice} A reply comes by DM, and `/letters` shows it too.")


@app_commands.command(
    description="See, privately, what became of your letters.", extras=FOR_MEMBERS
)
@app_commands.describe(page="1 holds the newest")
async def letters(interaction: Interaction, page: app_commands.Range[int, 1, 10_000] = 1) -> None:
    await acknowledge(interaction)
    async with interaction.client.db.read() as tx:
        found = await shelf.with_replies(
            tx, sender_id=identifier(interaction.user.id), limit=page * PAGE + 1
        )
        deleted = await shelf.deleted(tx, [letter for letter, _ in found])
    shown = found[::-1][(page - 1) * PAGE : page * PAGE]
    if not shown:
        have = counted(len(found), "letter")
        await tell(interaction, f"Page {page} is empty: you have written {have}.")
        return
    # A reply ends its message, or a code block that she left open would swallow the next entry.
    text = ""
    for letter, reply in reversed(shown):
        text += f"{_heading(letter, deleted=letter.id in deleted)}\n"
        if reply is not None:
            await tell(interaction, text + reply)
            text = ""
    if len(found) > page * PAGE:
        text += f"Older letters: `/letters page:{page + 1}`"
    await tell(interaction, text)


def _heading(letter: Letter, *, deleted: bool) -> str:
    length = counted(letter.characters, "character")
    heard = " An open letter: her council hears it once she has read it." if letter.open else ""
    erased = " It was deleted, and its text and any reply are erased." if deleted else ""
    return f"**<t:{int(letter.at)}:f>, {length}: {letter.standing}.**{heard}{erased}"


COMMANDS: Commands = (letter, letters)
