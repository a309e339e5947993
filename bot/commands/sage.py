"""`/sage`: a message that a resident reads with the room."""

from discord import app_commands

from ajar.bot.addresses import identifier
from ajar.bot.commands.common import FOR_MEMBERS, Commands, Interaction, acknowledge, tell
from ajar.bot.incoming import remarks
from ajar.house.errors import AjarError
from ajar.house.settings.residents import COUNCIL
from ajar.mailbox.intake import Incoming
from ajar.residents import consults, room


@app_commands.command(
    description="Leave Sage a private message. If she answers, it is by DM.", extras=FOR_MEMBERS
)
@app_commands.describe(text="What you want to say", resident="Another resident, in Sage's place")
async def sage(interaction: Interaction, text: str, resident: str = "sage") -> None:
    await acknowledge(interaction)
    bot, user = interaction.client, interaction.user
    key = consults.resident_named(bot.settings, resident)
    name = bot.settings.name_of(key)
    if key == COUNCIL:
        raise AjarError(f"{name} reads letters. Use `/letter`.")
    sender_id, sender = identifier(user.id), user.display_name
    incoming = Incoming(sender_id=sender_id, sender=sender, place="room", body=text)
    async with bot.db.write() as tx:
        if why := await remarks.objection(tx, bot, incoming):
            raise AjarError(why)
        said = room.Said(
            identifier(interaction.id), sender_id, sender, tx.now, text, key, private=True
        )
        refused = await room.hear(tx, said)
    await tell(
        interaction,
        refused.why
        if refused
        else f"Your message is stored. At her next wake {name} sees that it waits, and reads it "
        "if she chooses to. No other member will hear of it, and her answer comes by DM.",
    )


COMMANDS: Commands = (sage,)
