"""Notices, at start, what has been changed about the council or a resident since she last ran."""

from importlib import resources
from pathlib import Path

from ajar import residence
from council import cycles, seats
from house.database import Transaction
from house.home import Home
from house.settings import Settings
from house.settings.models import ModelSettings
from house.settings.residents import COUNCIL
from residents import consults
from residents.consults import About

# Threads, prices, keys and timeouts change nothing that she could notice.
_IDENTITY = {"repo", "path", "url", "api", "name", "file", "quantisation", "context", "temperature"}
_WAKE_SHAPE = {"wake_seconds", "unfollowed_posts", "folders", "may_read", "loop_watch"}
_CEILINGS = {"steps_per_wake", "daily_steps", "daily_extra_wakes", "daily_messages"}


async def notice_changes(
    tx: Transaction, home: Home, settings: Settings, only: str | None = None
) -> None:
    """`only` names the one resident who is about to run, if the others are not."""
    settings = residence.effective(home, settings)
    await consults.collect_replies(tx, settings)
    cycle = await cycles.count(tx)
    for key in [only] if only else [COUNCIL, *settings.residents]:
        setup = _council(home, settings) if key == COUNCIL else _resident(home, settings, key)
        await consults.notice(tx, settings, key, setup, cycle)


def _council(home: Home, settings: Settings) -> dict[About, object]:
    models = {seat: settings.models[name] for seat, name in seats.assign(settings).items()}
    return {
        "model": {seat: _identity(model) for seat, model in models.items()},
        "prompts": [settings.council.name, wording(home, "council")],
        "wake-shape": settings.rhythm.model_dump(),
    }


def _resident(home: Home, settings: Settings, key: str) -> dict[About, object]:
    section = settings.residents[key]
    return {
        "model": _identity(settings.models[str(section.model)]),
        "prompts": [settings.name_of(key), section.role, section.room, wording(home, "residents")],
        "wake-shape": section.model_dump(include=_WAKE_SHAPE | _CEILINGS),
    }


def _identity(model: ModelSettings) -> dict[str, object]:
    return model.model_dump(include=_IDENTITY)


def wording(home: Home | None, package: str) -> dict[str, str]:
    """The words of each template: ajar's own, or those that this house has in their place."""
    shipped = Path(str(resources.files(package))) / "templates"
    words = {}
    for file in sorted(shipped.rglob("*.txt")):
        name = file.relative_to(shipped)
        own = home.folder / "templates" / package / name if home else file
        text = (own if own.is_file() else file).read_text("utf-8-sig", errors="replace")
        words[name.as_posix()] = " ".join(text.split())
    return words
