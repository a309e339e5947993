"""`/force`, `/pause`, `/resume` and `/block`: what an operator can do without asking her."""

import re

import discord
from discord import app_commands

from ajar.bot.addresses import identifier
from ajar.bot.commands import embeds
from ajar.bot.commands.common import Commands, Interaction, signer, tell
from ajar.council.oversight import force as forcing
from ajar.council.oversight.force import Signature
from ajar.doors import blocking
from ajar.house.errors import UsageError
from ajar.house.text import counted

_WHY = "Your reason, which she can read"


@app_commands.command(description="Replace her seed. It is recorded as force, under your name.")
@app_commands.describe(seed="The question for her next deep cycle", why=_WHY)
async def force(interaction: Interaction, seed: str, why: str) -> None:
    async with interaction.client.db.write() as tx:
        await forcing.replace_seed(tx, seed, Signature(signer(interaction), why))
    await tell(
        interaction,
        "Her seed is replaced. The record and her house channel say so, under your name.",
    )


@app_commands.command(description="Stop all turns, cycles and wakes, as force. Mail is stored.")
@app_commands.describe(why=_WHY)
async def pause(interaction: Interaction, why: str) -> None:
    async with interaction.client.db.write() as tx:
        await forcing.pause(tx, Signature(signer(interaction), why))
    told = "She stops after the turn or stage in hand, and no resident posts, until `/resume`."
    await tell(interaction, told)


@app_commands.command(description="End a pause.")
async def resume(interaction: Interaction) -> None:
    async with interaction.client.db.write() as tx:
        await forcing.resume(tx, signer(interaction))
    await tell(interaction, "The pause is over.")


@app_commands.command(
    description="Refuse a member's new letters and messages. Alone, list the blocks."
)
@app_commands.describe(
    member="Whom to block",
    lift="Accept their messages again",
    withdraw="Also take their waiting letters out of her mailbox, as force",
    why="Your reason for withdrawing, which she can read",
)
async def block(
    interaction: Interaction,
    member: discord.User | None = None,
    lift: bool = False,
    withdraw: bool = False,
    why: str = "",
) -> None:
    if lift and withdraw:
        raise UsageError("Choose lift or withdraw, not both. Nothing was changed.")
    if member is None:
        if lift or withdraw:
            raise UsageError("Choose a member. Nothing was changed.")
        async with interaction.client.db.read() as tx:
            blocks = await blocking.listed(tx)
        await tell(interaction, "\n".join(map(_line, blocks)) or blocking.NONE)
        return
    sender = identifier(member.id)
    text = (
        f"New letters and messages from {member.mention} are {'accepted' if lift else 'refused'}."
    )
    async with interaction.client.db.write() as tx:
        await blocking.block(tx, sender, signer(interaction), blocked=not lift)
        if withdraw:
            count = await forcing.withdraw_mail(tx, sender, Signature(signer(interaction), why))
            text += f" {counted(count, 'waiting letter')} withdrawn."
    await tell(interaction, text)


def _line(block: dict[str, str | None]) -> str:
    who = re.sub(r"^discord:(\d+)$", r"<@\1>", embeds.plain(str(block["sender_id"])))
    since = block["at"] and f"blocked on {block['at'][:10]} by {block['by']}"
    return f"- {who} {embeds.plain(', '.join(filter(None, [block['name'], since])))}"


COMMANDS: Commands = (force, pause, resume, block)
