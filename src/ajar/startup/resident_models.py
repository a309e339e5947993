"""Joins the residents to the council and the engines, which they do not choose or import."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ajar.house.channel import Channel
from ajar.house.database import Database
from ajar.house.home import Home
from ajar.house.settings import Settings
from ajar.house.settings.models import ANTHROPIC_KEY, ModelSettings
from ajar.house.settings.residents import COUNCIL
from ajar.residents.journal_channel import Journal

if TYPE_CHECKING:
    from ajar.startup.context import Running

CLAUDE = "claude"
DEFAULT_CLAUDE = ModelSettings(api="anthropic", name="claude-sonnet-5-6")


@dataclass(frozen=True)
class Description:
    """A resident as the public wiring and the privacy notice show her."""

    name: str
    section: str
    """Her `[models.NAME]`."""
    wake_seconds: float
    room: str
    leaves: Sequence[str]
    """What is sent to her model's server because of her. Nothing, on a local model."""


def effective(home: Home, settings: Settings) -> Settings:
    """`settings` with every resident's model filled in. Doing it twice changes nothing."""
    unset = [key for key, section in settings.residents.items() if section.model is None]
    if not unset:
        return settings
    models, model = settings.models, "default"
    claude = models.get(CLAUDE, DEFAULT_CLAUDE)
    if home.secret(claude.key_env or ANTHROPIC_KEY):
        models, model = models | {CLAUDE: claude}, CLAUDE
    filled = {key: settings.residents[key].model_copy(update={"model": model}) for key in unset}
    return settings.model_copy(update={"models": models, "residents": settings.residents | filled})


def model_of(settings: Settings, resident: str) -> str:
    """Her `[models.NAME]`, in settings that are effective."""
    return settings.residents[resident].model or "default"


def models_needed(home: Home, settings: Settings) -> set[str]:
    settings = effective(home, settings)
    return {model_of(settings, key) for key in settings.residents}


def journal_channel(db: Database, settings: Settings) -> Channel:
    return Journal(db, settings)


def wire_targets(settings: Settings) -> dict[str, str]:
    """The residents to whom the council can send."""
    return {key: f"{settings.name_of(key)}, who lives here too" for key in settings.residents}


def described(home: Home, settings: Settings) -> list[Description]:
    settings = effective(home, settings)
    return [_describe(settings, key) for key in settings.residents]


async def keep(running: "Running") -> None:
    """Runs every resident's clock until it is cancelled."""
    from ajar.house.threads import until_one_ends
    from ajar.residents import rhythm
    from ajar.startup.resident import (
        housed,  # slow to import, and most commands need only the settings
    )

    home, settings = running.home, running.settings
    residents = [
        housed(
            home, settings, key, running.db, running.models[model_of(settings, key)], running.bell
        )
        for key in settings.residents
    ]
    await until_one_ends(*map(rhythm.keep, residents), asyncio.Event().wait())


def _describe(settings: Settings, key: str) -> Description:
    section, council = settings.residents[key], settings.council.name
    model = settings.models[str(section.model)]
    leaves = [
        "her state and the journal entries that she reads",
        "members' names and messages in the shared channel or by /sage, when she reads the room",
        "what other residents and operators say to her",
        *(["the files that she reads in her folders"] if section.folders else []),
        *(
            f"{council}'s recent cycles"
            if whose == COUNCIL
            else f"{settings.name_of(whose)}'s journal"
            for whose in section.may_read
        ),
    ]
    return Description(
        name=settings.name_of(key),
        section=str(section.model),
        wake_seconds=section.wake_seconds,
        room=section.room,
        leaves=[] if model.local else leaves,
    )
