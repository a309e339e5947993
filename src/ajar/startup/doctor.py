"""Checks everything that a house depends on. It loads no weights and asks no model anything."""

import asyncio

from ajar.engines.caller import Model
from ajar.engines.servers.text import estimate_tokens
from ajar.features import FEATURES, checked_settings
from ajar.features.feature import Check, Context
from ajar.house.database import Database
from ajar.house.errors import AjarError
from ajar.house.home import Home
from ajar.house.settings import Settings
from ajar.startup.nova import assemble
from ajar.upkeep.health_check import Finding, SilentEngine, check_channels


async def examine(home: Home) -> list[Finding]:
    """Wrong settings are raised: nothing else can be checked without them."""
    settings = checked_settings(home)
    checks = {name: c for feature in FEATURES for name, c in feature.checks(home, settings).items()}
    found = [*await _channels(home, settings), *await asyncio.gather(*map(_run, checks.items()))]
    # A feature's own check of a channel counts, and a damaged database is named once.
    by_name = {finding.check: finding for finding in found}
    damage = by_name["database"]
    return [f for f in by_name.values() if f is damage or f.ok or f.detail != damage.detail]


async def _run(named: tuple[str, Check]) -> Finding:
    name, check = named
    try:
        return Finding(name, True, await check())
    except AjarError as error:
        return Finding(name, False, str(error))


async def _channels(home: Home, settings: Settings) -> list[Finding]:
    silent = {
        name: Model(name, model, SilentEngine(model.context, estimate_tokens))
        for name, model in settings.models.items()
    }
    try:
        for feature in FEATURES:
            feature.templates(home, settings)
        async with Database.open(home.database_file) as db:
            return await check_channels(await assemble(Context(home, settings, db, silent)))
    except AjarError as error:
        return [Finding("doors", False, str(error))]
