"""Fills the window's templates. Times are the house's own, where the public pages' are UTC."""

from datetime import UTC, datetime
from functools import cache

import jinja2

from ajar.house.audit.outcomes import name_of, words_of
from ajar.house.clock import ZONE
from ajar.house.prompts.prompt import rendered
from ajar.house.prompts.write_paths import WritePath
from ajar.house.text import counted
from ajar.pages import site
from ajar.window.visit import Values

_UNITS = {"day": 86_400, "hour": 3600, "minute": 60}


def render(screen: str, values: Values) -> str:
    return _environment().get_template(f"window/{screen}.html").render(values, screen=screen)


def local(at: float) -> datetime:
    return datetime.fromtimestamp(at, UTC).astimezone(ZONE.get())


def roughly(seconds: float) -> str:
    """`45 seconds`, `3 hours`: in the largest unit of which there are two."""
    for unit, length in _UNITS.items():
        if seconds >= 2 * length:
            return counted(round(seconds / length), unit)
    return counted(round(seconds), "second") if seconds >= 9.5 else f"{max(seconds, 0):.1f} seconds"


@cache
def _environment() -> jinja2.Environment:
    environment = site.environment()
    own = jinja2.PrefixLoader({"window": jinja2.PackageLoader("ajar.window")})
    environment.loader = jinja2.ChoiceLoader([own, jinja2.PackageLoader("ajar.pages")])
    environment.auto_reload = False
    environment.filters.update(
        time=lambda at: f"{local(at):%H:%M}",
        day=lambda at: f"{local(at):%-d %b %Y}",
        date=lambda at: local(at).date(),
        moment=lambda at: f"{local(at):%-d %b, %H:%M}",
        seconds=lambda iso: datetime.fromisoformat(iso).timestamp(),
        roughly=roughly,
        words=lambda call: words_of(call.outcome),
        outcome=lambda call: name_of(call.outcome),
        spaced=lambda name: name.replace("_", " "),
    )
    paths = {path.label: path for path in WritePath}
    environment.globals.update(path_named=paths, rendered=rendered, enumerate=enumerate)
    return environment
