"""A Discord on loopback, with one server in it, for a real discord.py client to connect to.

`guild.py` is what a test does and sees, and `fixtures.py` offers it as `guild`, `bot` and `online`.
"""
