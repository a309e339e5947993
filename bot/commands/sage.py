"""`/sage`: a message that a resident reads with the room."""

from discord import app_commands

from ajar.bot.addresses import identifier
from ajar.bot.commands.common import FOR_MEMBERS, Commands, Interaction, tell
from ajar.bot.incoming import remarks
from ajar.bot.languages import described, of_caller
from ajar.house.errors import AjarError
from ajar.house.messages import say
from ajar.house.settings.residents import COUNCIL
from ajar.mailbox.intake import Incoming
from ajar.residents import consults, room


@app_commands.command(description=described("sage"), extras=FOR_MEMBERS)
@app_commands.describe(text=described("text"), resident=described("resident"))
async def sage(interaction: Interaction, text: str, resident: str = "sage") -> None:
    bot, user, language = interaction.client, interaction.user, of_caller(interaction)
    key = consults.resident_named(bot.settings, resident, language)
    name = bot.settings.name_of(key)
    if key == COUNCIL:
        raise AjarError(say(language, "remark.use_letter", name=name))
    sender_id, sender = identifier(user.id), user.display_name
    incoming = Incoming(
        sender_id=sender_id, sender=sender, place="room", body=text, language=language
    )
    async with bot.db.write() as tx:
        if why := await remarks.objection(tx, bot, incoming):
            raise AjarError(why)
        said = room.Said(
            identifier(interaction.id), sender_id, sender, tx.now, text, key, private=True
        )
        refused = await room.hear(tx, said, language)
    await tell(interaction, refused.why if refused else say(language, "remark.private", name=name))


COMMANDS: Commands = (sage,)
