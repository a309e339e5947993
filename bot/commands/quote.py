"""`/quote`: asks her consent to publish lines of hers, and decides on her conditions."""

from typing import Literal

from discord import app_commands

from ajar.bot.commands import embeds
from ajar.bot.commands.common import Commands, Interaction, signer, tell
from ajar.council.oversight import quotes
from ajar.council.oversight.quotes import Quote

quote = app_commands.Group(name="quote", description="Her consent to be quoted.")


@quote.command(description="Ask her, by letter, whether lines of hers may be published.")
@app_commands.describe(
    line="Her words, verbatim", second="Another line", third="Another line", fourth="Another line"
)
async def ask(
    interaction: Interaction, line: str, second: str = "", third: str = "", fourth: str = ""
) -> None:
    bot = interaction.client
    async with bot.db.write() as tx:
        await quotes.request(tx, bot.settings, [line, second, third, fourth], signer(interaction))
    await tell(
        interaction, "Your request waits as a sealed letter. `/quote list` will show any answer."
    )


@quote.command(name="list", description="See each line that she was asked about, and her answer.")
async def listed(interaction: Interaction) -> None:
    async with interaction.client.db.read() as tx:
        lines = await quotes.listed(tx)
    if not lines:
        await tell(interaction, "She has not been asked about any line.")
        return
    rows = [(f"Line {line.id}", _standing(line)) for line in reversed(lines)]
    await interaction.followup.send(**embeds.table("Consent to be quoted", rows), ephemeral=True)


@quote.command(description="Decide on a line to which she said yes on a condition.")
@app_commands.describe(line="Its number", decision="Publish it only if you meet her condition")
async def decide(
    interaction: Interaction, line: int, decision: Literal["publish", "withhold"]
) -> None:
    async with interaction.client.db.write() as tx:
        await quotes.decide(tx, line, signer(interaction), publish=decision == "publish")
    await tell(interaction, f"Your decision to {decision} line {line} is on the record.")


@decide.autocomplete("line")
async def _conditional(interaction: Interaction, typed: str) -> list[app_commands.Choice[int]]:
    async with interaction.client.db.read() as tx:
        lines = reversed(await quotes.listed(tx))
    offered = {line.id: f"{line.id}: {line.line}" for line in lines if line.answer == "conditional"}
    return embeds.choices(offered, str(typed))


def _standing(line: Quote) -> str:
    answer = f"{line.answer}, in the words “{line.words}”" if line.words else line.answer
    decided = f" {line.decided_by} chose to {line.decision} it." if line.decision else ""
    public = "public" if line.public else "not public"
    return f"“{line.line}” is {public}. Her answer: {answer or 'none yet'}.{decided}"


COMMANDS: Commands = (quote,)
