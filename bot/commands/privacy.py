"""`/privacy` and `/forget`."""

import asyncio
import json
from collections.abc import Callable
from functools import partial
from typing import Any, Self

import discord
from discord import app_commands, ui

from ajar.bot.addresses import identifier
from ajar.bot.commands import embeds
from ajar.bot.commands.common import FOR_MEMBERS, Buttons, Commands, Interaction, acknowledge, tell
from ajar.bot.languages import described, of_caller
from ajar.council.seats import EXECUTIVE
from ajar.house.audit import record
from ajar.house.messages import say
from ajar.house.privacy import erasers, forgetting, members
from ajar.house.privacy.places import Place
from ajar.house.text import one_line
from ajar.mailbox import intake

TOKEN_SECONDS = 14 * 60
"""An interaction can be answered for 15 minutes."""
FILE_CHARACTERS = 2_000_000
"""Within Discord's 10 MiB, at four bytes each."""


@app_commands.command(description=described("privacy"), extras=FOR_MEMBERS)
async def privacy(interaction: Interaction) -> None:
    bot, sender_id = interaction.client, identifier(interaction.user.id)
    async with bot.db.read() as tx:
        held = await erasers.held(tx, bot.erasers, sender_id)
        started = await record.entries(tx, kind=record.Kind.START, limit=1)
    name, language = bot.settings.council.name, of_caller(interaction)
    words = partial(say, language)
    letters = words("privacy.letters", count=len(held["letters"]))
    others = words("privacy.others", count=sum(len(held[x]) for x in ("room", "wire", "quoted")))
    lines = [
        words("privacy.stored", name=name, letters=letters, others=others),
        words("files.stored"),
        words("privacy.readers", name=name),
        words("privacy.leaves", what=_leaves(started[0].facts if started else None, language)),
        f"{words('privacy.erasing')} {words('forget.beyond')}",
        words("translation.note"),
    ]
    await tell(interaction, "\n".join(lines))
    text = json.dumps(held, indent=2, ensure_ascii=False) if any(held.values()) else ""
    for start in range(0, len(text), FILE_CHARACTERS):
        part = embeds.file("stored-about-you.json", text[start : start + FILE_CHARACTERS])
        await interaction.followup.send(file=part, ephemeral=True)


def _leaves(wiring: dict[str, Any] | None, language: str) -> str:
    """From how the house was really wired at its last start."""

    def words(key: str, **values: object) -> str:
        return say(language, f"privacy.{key}", **values)

    if wiring is None:
        return words("unstarted")
    runs = {name: Place(model["runs"]) for name, model in wiring["models"].items()}
    away = {name: words(place.name.lower()) for name, place in runs.items() if place.is_server}
    tools = _through_tools(wiring, words)
    if not (away or tools):
        return words("nothing")
    place = away.get(wiring["seats"][EXECUTIVE])
    told = [words("letters_go", place=place) if place else words("letters_stay")]
    if place:
        sees = wiring["models"][wiring["seats"][EXECUTIVE]].get("sees")
        told.append(say(language, "files.go" if sees else "files.stay"))
    if places := sorted({away[model] for model in wiring["seats"].values() if model in away}):
        told.append(words("seats", place=words("or").join(places), name=wiring["name"]))
    told += [
        words("resident", name=resident["name"], place=place, sends="; ".join(resident["sends"]))
        for resident in wiring["residents"]
        if (place := away.get(resident["model"]))
    ]
    return " ".join([*told, *([words("servers")] if away else []), *tools])


def _through_tools(wiring: dict[str, Any], words: Callable[..., str]) -> list[str]:
    told = [
        words(
            "mcp",
            names=words("or").join(server["residents"]),
            server=server["name"],
            place=words("mcp_address" if server["at_an_address"] else "mcp_program"),
        )
        for server in wiring.get("mcp", ())
        if server["residents"]
    ]
    told += [words("python_tools")] if wiring.get("python_tools") else []
    return told and [*told, words("tools")]


@app_commands.command(description=described("forget"), extras=FOR_MEMBERS)
async def forget(interaction: Interaction) -> None:
    words, buttons = partial(say, of_caller(interaction)), Confirmation(timeout=TOKEN_SECONDS)
    buttons.erase.label, buttons.cancel.label = words("forget.erase"), words("forget.cancel")
    asked = f"{words('forget.ask')} {words('forget.beyond')}"
    await interaction.followup.send(asked, view=buttons, ephemeral=True)


class Confirmation(Buttons):
    """It erases whoever presses it, so nobody can use it on another."""

    @ui.button(style=discord.ButtonStyle.danger)
    async def erase(self, interaction: Interaction, _: ui.Button[Self]) -> None:
        await acknowledge(interaction)
        db, user, language = interaction.client.db, interaction.user, of_caller(interaction)
        sender_id, name = identifier(user.id), one_line(user.display_name, intake.NAME_CHARACTERS)
        async with db.write() as tx:
            if sender_id not in dict(await members.everyone(tx)):
                await erasers.take(tx, interaction.client.erasers, sender_id)
                request = None
            else:
                await intake.withdraw_all(tx, sender_id)
                request = await forgetting.ask(tx, sender_id, name, paced=True)
        await tell(interaction, say(language, "forget.asked" if request else "forget.nothing"))
        if request is None:
            return
        for _poll in range(int(TOKEN_SECONDS / forgetting.POLL_SECONDS)):
            async with db.read() as tx:
                receipt = await forgetting.receipt(tx, request, language)
            if receipt:
                await tell(interaction, receipt)
                return
            await asyncio.sleep(forgetting.POLL_SECONDS)

    @ui.button()
    async def cancel(self, interaction: Interaction, _: ui.Button[Self]) -> None:
        cancelled = say(of_caller(interaction), "forget.cancelled")
        await interaction.response.edit_message(content=cancelled, view=None)


COMMANDS: Commands = (privacy, forget)
