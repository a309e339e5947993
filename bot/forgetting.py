"""Erases what the bot keeps about one person. It does not import discord.py."""

from ajar.house.database import Transaction


async def take(tx: Transaction, sender_id: str) -> None:
    await tx.run("DELETE FROM discord_dms WHERE 'discord:' || user_id = ?", sender_id)
