"""Fits the house's text into Discord's embeds, files and choices, where it stays text."""

import io
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

import discord
from discord.app_commands import Choice

from ajar.bot.splitting import length
from ajar.house.text import head, printable

DESCRIPTION = 4096
MOST_CHOICES = 25
CHOICE = 100

Value = TypeVar("Value", str, int)


def plain(text: str) -> str:
    return discord.utils.escape_markdown(printable(text), ignore_links=False)


def clipped(text: str, limit: int) -> str:
    """Within a limit as Discord counts it, and ending in `…` if shortened."""
    if length(text) <= limit:
        return text
    return head(text[:limit], lambda start: length(start) < limit) + "…"


def file(name: str, text: str) -> discord.File:
    return discord.File(io.BytesIO(printable(text).encode()), name)


def table(title: str, rows: Sequence[tuple[str, str]]) -> dict[str, Any]:
    """What to send. Nothing is cut: rows too long for an embed come as a file."""
    text = "\n".join(f"**{plain(label)}:** {plain(value)}" for label, value in rows)
    if length(text) <= DESCRIPTION:
        return {"embed": discord.Embed(title=title, description=text)}
    return {
        "embed": discord.Embed(title=title, description="This is long. Read it in the file."),
        "file": file("ajar.txt", "\n".join(f"{label}: {value}" for label, value in rows)),
    }


def choices(offered: Mapping[Value, str], typed: str) -> list[Choice[Value]]:
    """For autocomplete: the values whose label holds what has been typed so far."""
    return [
        Choice(name=clipped(printable(label), CHOICE), value=value)
        for value, label in offered.items()
        if typed.strip().casefold() in label.casefold()
    ][:MOST_CHOICES]
