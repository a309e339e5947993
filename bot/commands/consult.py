"""`/consult`: asks the council or a resident before a change is made to her."""

from discord import app_commands

from ajar.bot.commands.common import Commands, Interaction, signer, tell
from ajar.residents import consults

LISTED = 5


@app_commands.command(description="Ask a resident before changing her. Alone, see the answers.")
@app_commands.describe(
    who="Nova, Sage or another resident",
    about="What may be changed",
    evidence="What you have seen, with no verdict",
)
async def consult(
    interaction: Interaction,
    who: str | None = None,
    about: consults.About | None = None,
    evidence: str = "",
) -> None:
    settings = interaction.client.settings
    async with interaction.client.db.write() as tx:
        if who or about or evidence:
            by = signer(interaction)
            told = [await consults.ask(tx, settings, who or "", about or "", evidence, by)]
        else:
            told = [c.told(settings) for c in (await consults.listed(tx, settings))[-LISTED:]]
    for text in told or [consults.NONE_YET]:
        await tell(interaction, text)


COMMANDS: Commands = (consult,)
