"""The house's features. Start-up, `doctor`, the commands and the public wiring follow this list."""

from ajar.features import (
    council,
    diary,
    discord,
    learner,
    library,
    mail,
    mcp,
    memory,
    models,
    plugins,
    privacy,
    reach,
    record,
    residents,
    senses,
    upkeep,
    window,
)
from ajar.house import clock
from ajar.house.home import Home
from ajar.house.settings import Settings

FEATURES = (
    record.FEATURE,
    mail.FEATURE,
    memory.FEATURE,
    council.FEATURE,
    diary.FEATURE,
    residents.FEATURE,
    senses.FEATURE,
    library.FEATURE,
    learner.FEATURE,
    reach.FEATURE,
    mcp.FEATURE,
    plugins.FEATURE,
    models.FEATURE,
    discord.FEATURE,
    privacy.FEATURE,
    upkeep.FEATURE,
    window.FEATURE,
)
ERASERS = [feature.eraser for feature in FEATURES]
SLASH_COMMANDS = [name for feature in FEATURES for name in feature.slash_commands]


def checked_settings(home: Home) -> Settings:
    settings = home.settings()
    for feature in FEATURES:
        feature.validate(settings)
    clock.ZONE.set(settings.council.timezone)
    return settings


def models_needed(settings: Settings) -> set[str]:
    return {name for feature in FEATURES for name in feature.models(settings)}
