"""Notices, at start, what has been changed about the council or a resident since she last ran."""

from collections.abc import Mapping
from importlib import resources
from pathlib import Path

from ajar.council import seats
from ajar.council.cycle import cycles
from ajar.engines.adapters import Adaptable
from ajar.house.audit import record
from ajar.house.database import Transaction
from ajar.house.home import Home
from ajar.house.settings import Settings
from ajar.house.settings.residents import COUNCIL
from ajar.residents import changes, consults
from ajar.residents.consults import About
from ajar.residents.resident import Resident

# Threads, prices, keys and timeouts change nothing that she could notice.
_IDENTITY = {"repo", "path", "url", "api", "name", "file", "quantisation", "context", "temperature"}
# Every other setting of a resident's, and so any new one, is part of her wake's shape.
_NOT_WAKE_SHAPE = {"enabled", "model", "name", "role", "about", "room"}

Weights = Mapping[str, str | None]
"""The SHA-256 of the file that each `[models.NAME]` loaded. A file can be replaced in place."""


async def notice_changes(tx: Transaction, home: Home, settings: Settings) -> None:
    """For everyone, once the start is on the record with the weights that it loaded."""
    weights = {
        name: model.get("sha256")
        for start in await record.entries(tx, kind=record.Kind.START, limit=1)
        for name, model in start.facts["models"].items()
    }
    await consults.collect_replies(tx, settings)
    cycle = await cycles.count(tx)
    await changes.notice(tx, settings, COUNCIL, _council(home, settings, weights), cycle)
    for key in settings.residents:
        await changes.notice(tx, settings, key, _resident(home, settings, key, weights), cycle)


async def notice_changes_to(tx: Transaction, her: Resident) -> None:
    """For one resident who is about to run without the others."""
    engine = her.model.engine
    weights = {her.model.name: engine.base.sha256} if isinstance(engine, Adaptable) else {}
    setup = _resident(her.home, her.settings, her.key, weights)
    await changes.notice(tx, her.settings, her.key, setup, await cycles.count(tx))


def _council(home: Home, settings: Settings, weights: Weights) -> dict[About, object]:
    seated, council = seats.assign(settings), settings.council
    return {
        "model": {seat: _identity(settings, name, weights) for seat, name in seated.items()},
        "prompts": [council.name, council.about, council.language, wording(home, "council")],
        "wake-shape": settings.rhythm.model_dump(),
    }


def _resident(home: Home, settings: Settings, key: str, weights: Weights) -> dict[About, object]:
    section = settings.residents[key]
    told = [settings.name_of(key), section.role, section.about, section.room]
    served = {name: one.offered for name, one in settings.mcp.items() if key in one.residents}
    return {
        "model": _identity(settings, section.model, weights),
        "prompts": [*told, wording(home, "residents")],
        "wake-shape": section.model_dump(exclude=_NOT_WAKE_SHAPE)
        | ({"mcp": served} if served else {}),
    }


def _identity(settings: Settings, name: str, weights: Weights) -> dict[str, object]:
    return settings.models[name].model_dump(include=_IDENTITY) | {"sha256": weights.get(name)}


def wording(home: Home | None, package: str) -> dict[str, str]:
    """The words of each template: ajar's own, or those that this house has in their place."""
    shipped = Path(str(resources.files(f"ajar.{package}"))) / "templates"
    words = {}
    for file in sorted(shipped.rglob("*.txt")):
        name = file.relative_to(shipped)
        own = home.folder / "templates" / package / name if home else file
        text = (own if own.is_file() else file).read_text("utf-8-sig", errors="replace")
        words[name.as_posix()] = " ".join(text.split())
    return words
