from tests.loopback_discord.fixtures import *  # noqa: F403
