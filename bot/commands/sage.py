"""`/sage`: a message that a resident reads with the room."""

from discord import app_commands

from bot.commands.common import Commands, Interaction, acknowledge, tell
from bot.contents import identifier
from house.errors import AjarError
from house.settings.residents import COUNCIL
from letters import intake
from residents import consults, room


@app_commands.command(description="Leave Sage a message. She may answer in the shared channel.")
@app_commands.describe(text="What you want to say", resident="Another resident, in Sage's place")
async def sage(interaction: Interaction, text: str, resident: str = "sage") -> None:
    await acknowledge(interaction)
    bot, user = interaction.client, interaction.user
    key = consults.resident_named(bot.settings, resident)
    name = bot.settings.name_of(key)
    if key == COUNCIL:
        raise AjarError(f"{name} reads letters. Use `/letter`.")
    async with bot.db.write() as tx:
        if await intake.is_blocked(tx, identifier(user.id)):
            raise AjarError("This was not stored: an operator has blocked new messages from you.")
        said = room.Said(
            identifier(interaction.id), identifier(user.id), user.display_name, tx.now, text, key
        )
        refused = await room.hear(tx, said)
    await tell(
        interaction,
        refused.why
        if refused
        else f"Your message is stored. At her next wake {name} sees that it waits, and reads it "
        "if she chooses to. It is not private: she may speak of it in the shared channel.",
    )


COMMANDS: Commands = (sage,)
