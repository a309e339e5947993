"""`/privacy` and `/forget`."""

import asyncio
import json
from typing import Any, Self

import discord
from discord import app_commands, ui

from ajar.bot.addresses import identifier
from ajar.bot.commands import embeds
from ajar.bot.commands.common import FOR_MEMBERS, Buttons, Commands, Interaction, acknowledge, tell
from ajar.council.seats import EXECUTIVE
from ajar.house.audit import record
from ajar.house.privacy import erasers, forgetting, members
from ajar.house.privacy.places import Place
from ajar.house.text import counted, one_line
from ajar.mailbox import intake

TOKEN_SECONDS = 14 * 60
"""An interaction can be answered for 15 minutes."""
FILE_CHARACTERS = 2_000_000
"""Within Discord's 10 MiB, at four bytes each."""


@app_commands.command(
    description="See, privately, what is stored about you and who can read it.", extras=FOR_MEMBERS
)
async def privacy(interaction: Interaction) -> None:
    await acknowledge(interaction)
    bot, sender_id = interaction.client, identifier(interaction.user.id)
    async with bot.db.read() as tx:
        held = await erasers.held(tx, bot.erasers, sender_id)
        started = await record.entries(tx, kind=record.Kind.START, limit=1)
    name = bot.settings.council.name
    others = counted(len(held["room"]) + len(held["wire"]), "other message")
    await tell(
        interaction,
        f"**Stored:** your Discord id and display name, your letters and {name}'s replies, what "
        "you say in the shared channel or by `/sage`, and every prompt that held any of it. "
        f"Now that is {counted(len(held['letters']), 'letter')} and {others}.\n"
        f"**Who reads it:** {name} sees your name on her envelope, and a letter only if she opens "
        "it. Her council hears a letter only if you sent it as an open one, and she may then speak "
        "of it to others. Residents can read the shared channel, and write about it. What you say "
        "by `/sage` reaches no other member. Operators can read whatever a model has read, through "
        "`/why`, and whoever runs the machine can read everything. No model is trained on your "
        "name or your messages.\n"
        f"**What leaves the house:** {_leaves(started[0].facts if started else None)}\n"
        f"**Erasing:** `/forget` erases your name and your words. {forgetting.BEYOND_RECALL}",
    )
    text = json.dumps(held, indent=2, ensure_ascii=False) if any(held.values()) else ""
    for start in range(0, len(text), FILE_CHARACTERS):
        part = embeds.file("stored-about-you.json", text[start : start + FILE_CHARACTERS])
        await interaction.followup.send(file=part, ephemeral=True)


def _leaves(wiring: dict[str, Any] | None) -> str:
    """From how the house was really wired at its last start."""
    if wiring is None:
        return "no model has been started yet."
    runs = {name: Place(model["runs"]) for name, model in wiring["models"].items()}
    away = {name: place.known for name, place in runs.items() if place.is_server}
    if not away:
        return "nothing but posts to Discord. Every model runs inside it."
    told = ["letters stay here."]
    if place := away.get(wiring["seats"][EXECUTIVE]):
        told = [f"your name, and a letter that she opens, go to a model {place}."]
    if places := sorted({away[model] for model in wiring["seats"].values() if model in away}):
        told.append(
            "What you say outside letters, with your name, may go to a model "
            f"{' or '.join(places)}, in {wiring['name']}'s turns and cycles."
        )
    told += [
        f"{resident['name']} runs on a model {place}, which gets {'; '.join(resident['sends'])}."
        for resident in wiring["residents"]
        if (place := away.get(resident["model"]))
    ]
    return " ".join([*told, "The house cannot tell whether a server keeps or passes on anything."])


@app_commands.command(
    description="Erase your name and your words from this house.", extras=FOR_MEMBERS
)
async def forget(interaction: Interaction) -> None:
    await interaction.response.send_message(
        "This erases your letters, their replies, your other messages and your name, for good. "
        f"{forgetting.BEYOND_RECALL}",
        view=Confirmation(timeout=TOKEN_SECONDS),
        ephemeral=True,
    )


class Confirmation(Buttons):
    """It erases whoever presses it, so nobody can use it on another."""

    @ui.button(label="Erase", style=discord.ButtonStyle.danger)
    async def erase(self, interaction: Interaction, _: ui.Button[Self]) -> None:
        await acknowledge(interaction)
        db, user = interaction.client.db, interaction.user
        sender_id, name = identifier(user.id), one_line(user.display_name, intake.NAME_CHARACTERS)
        async with db.write() as tx:
            if sender_id not in dict(await members.everyone(tx)):
                await erasers.take(tx, interaction.client.erasers, sender_id)
                request = None
            else:
                await intake.withdraw_all(tx, sender_id)
                request = await forgetting.ask(tx, sender_id, name, paced=True)
        if request is None:
            await tell(interaction, "No letter or message of yours is stored.")
            return
        await tell(
            interaction,
            "Your request is stored. It is carried out as soon as no model is at work, "
            "which can take until the end of a deep cycle. `/privacy` will show the result.",
        )
        for _poll in range(int(TOKEN_SECONDS / forgetting.POLL_SECONDS)):
            async with db.read() as tx:
                receipt = await forgetting.receipt(tx, request)
            if receipt:
                await tell(interaction, receipt)
                return
            await asyncio.sleep(forgetting.POLL_SECONDS)

    @ui.button(label="Cancel")
    async def cancel(self, interaction: Interaction, _: ui.Button[Self]) -> None:
        await interaction.response.edit_message(content="Nothing was erased.", view=None)


COMMANDS: Commands = (privacy, forget)
