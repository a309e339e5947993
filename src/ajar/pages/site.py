"""Turns an account into pages that load nothing and run nothing."""

import base64
import hashlib
import html
import uuid
from importlib import resources

import jinja2
from markupsafe import Markup

from ajar.council.seats import TRIANGLES, integrator_of
from ajar.house.clock import iso
from ajar.house.prompts.write_paths import MEANINGS, WritePath
from ajar.house.text import counted, one_line, printable
from ajar.pages import wording
from ajar.pages.account import Account

PAGES = ("index.html", "wiring.html", "diary.html", "diary.xml")
_NOT_IN_XML = dict.fromkeys((0xFFFE, 0xFFFF), 0xFFFD)


def render(account: Account) -> dict[str, str]:
    """Each page, by its file's name."""
    templates = environment()
    values = vars(account) | {"name": account.wiring.house.name}
    return {page: templates.get_template(page).render(values, page=page) for page in PAGES}


def environment() -> jinja2.Environment:
    """The window builds on this too."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("ajar.pages"),
        autoescape=True,
        finalize=_tamed,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(
        day=wording.day,
        moment=wording.moment,
        iso=iso,
        span=wording.span,
        every=wording.every,
        counted=counted,
        one_line=one_line,
        number="{:,}".format,
        urn=lambda name: uuid.uuid5(uuid.NAMESPACE_OID, name).urn,
        as_html=lambda text: html.escape(text).replace("\n", "<br>"),
    )
    style = (resources.files("ajar.pages") / "templates" / "style.css").read_text("utf-8")
    environment.globals.update(
        style=Markup(style),
        style_hash=base64.b64encode(hashlib.sha256(style.encode()).digest()).decode(),
        triangles=TRIANGLES,
        integrator_of=integrator_of,
        paths=list(WritePath),
        meanings=MEANINGS,
    )
    return environment


def _tamed(value: object) -> object:
    """Escaping stops markup, but not a character that turns the rest of a line round."""
    if not isinstance(value, str) or isinstance(value, Markup):
        return value
    return printable(value).translate(_NOT_IN_XML)
