"""Joins Reach's core to a house's settings, database, files and secrets."""

import os
from functools import partial
from pathlib import Path

from ajar.house.database import Database
from ajar.house.errors import UsageError
from ajar.house.home import Home
from ajar.house.settings import Settings
from ajar.house.settings.models import ANTHROPIC_KEY
from ajar.house.text import one_line
from ajar.reach.cards import StoredCards
from ajar.reach.core.card import Destination, Request, Terms
from ajar.reach.core.policy import Scope
from ajar.reach.core.route import Route
from ajar.reach.providers import PROVIDERS
from ajar.reach.search import FolderSearch


def route_of(home: Home, db: Database) -> Route:
    """It reads `ajar.toml` at every step, so a running house sees a changed policy at once."""
    return Route(
        terms=partial(_terms, home),
        cards=StoredCards(db),
        search=FolderSearch(home),
        providers=PROVIDERS,
        read_secrets=partial(_secrets, home),
        now=db.clock.now,
    )


def reachable(settings: Settings) -> list[str]:
    return [name for name, model in settings.models.items() if not model.local]


def _terms(home: Home, request: Request) -> Terms:
    settings = home.settings()
    return Terms(
        _destination(settings, request.model),
        None if request.search is None else _scope(home, settings),
        settings.reach.max_output_tokens,
        settings.reach.max_cost,
    )


def _destination(settings: Settings, name: str) -> Destination:
    if name not in (choices := reachable(settings)):
        raise UsageError(
            f"There is no [models.{one_line(name, 80)}] on a server. "
            + (f"Reach can ask: {', '.join(choices)}." if choices else "Add one to ajar.toml.")
        )
    model = settings.models[name]
    if model.input_price is None or model.output_price is None:
        raise UsageError(
            f"[models.{name}] has no input_price and output_price, so its cost cannot be bounded."
            " Set both, in dollars per million tokens (0 for a free server)."
        )
    return Destination(
        model.api,
        model.base_url,
        model.name,
        model.key_name,
        model.timeout_seconds,
        model.input_price,
        model.output_price,
    )


def _scope(home: Home, settings: Settings) -> Scope:
    reach = settings.reach
    if reach.root is None:
        raise UsageError("Evidence needs reach.root, the folder to search.")
    for key, patterns in (("inspect", reach.inspect), ("send", reach.send)):
        if not patterns:
            raise UsageError(f'Evidence needs reach.{key}, a list such as ["docs/**"].')
    try:
        root = Path(os.path.realpath(home.resolve(reach.root), strict=True))
    except (OSError, RuntimeError):  # RuntimeError: `~name`, with no such user
        raise UsageError(f"reach.root: cannot find {reach.root}.") from None
    if not root.is_dir():
        raise UsageError(f"reach.root: {root} is not a folder.")
    if any(folder.samefile(home.folder) for folder in (root, *root.parents)):
        raise UsageError(f"reach.root: {root} is in the house's own folder, which is never sent.")
    return Scope(str(root), reach.inspect, reach.send, reach.max_characters)


def _secrets(home: Home) -> dict[str, str]:
    """All of them: one is the key, and none may appear in what is sent."""
    named = {model.key_env for model in home.settings().models.values() if model.key_env}
    found = {name: home.secret(name) for name in named | {ANTHROPIC_KEY, "DISCORD_TOKEN"}}
    return {name: value for name, value in found.items() if value}
