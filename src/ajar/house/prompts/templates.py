"""Prompt wording, from the package's template files or the operator's own in their place."""

import difflib
from pathlib import Path

import jinja2
from jinja2.meta import find_undeclared_variables

from ajar.house.errors import UsageError
from ajar.house.home import Home

PACKAGES = ("council", "residents")
_LEFT_BEHIND = ("~", ".bak", ".orig", "Thumbs.db", "desktop.ini")


class Templates:
    """Read and checked at start. Only the house's values go into one: outside text is a block."""

    def __init__(self, home: Home, package: str, **shared: object) -> None:
        shipped = _shipped(package)
        self._folder = home.folder / "templates" / package
        own = jinja2.FileSystemLoader(self._folder, encoding="utf-8-sig")
        environment = jinja2.Environment(
            loader=jinja2.ChoiceLoader([own, shipped]),
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            auto_reload=False,
        )
        environment.globals.update(shared)

        def values_in(loader: jinja2.BaseLoader, file: str) -> set[str]:
            source, _, _ = loader.get_source(environment, file)
            return find_undeclared_variables(environment.parse(source))

        self._templates = {}
        _refuse_strays(self._folder.parent)
        for file in shipped.list_templates():
            try:
                self._templates[file.removesuffix(".txt")] = template = environment.get_template(
                    file
                )
                if not (self._folder / file).exists():
                    continue
                given, used = values_in(shipped, file), values_in(own, file)
                if unknown := used - given:
                    known = ", ".join(sorted({*given, *shared}))
                    raise ValueError(f"it uses {min(unknown)}, and can use only {known}")
                if not used:
                    template.render()
            except Exception as error:  # a template is a small program, and can fail like one
                raise UsageError(
                    f"{self._folder / file} is not a usable template: {error}."
                ) from None

    def __call__(self, template: str, /, **values: object) -> str:
        try:
            return self._templates[template].render(values).strip()
        except jinja2.TemplateError as error:
            raise UsageError(
                f"{self._folder / template}.txt cannot be filled in: {error}."
            ) from None


def _shipped(package: str) -> jinja2.PackageLoader:
    return jinja2.PackageLoader(f"ajar.{package}")


def _refuse_strays(root: Path) -> None:
    """A file that takes no template's place is a mistake, unless an editor or a desktop left it."""
    known = [
        f"{package}/{file}" for package in PACKAGES for file in _shipped(package).list_templates()
    ]
    for file in sorted(root.rglob("*")):
        name = file.relative_to(root)
        left = any(part[0] in ".#" for part in name.parts) or file.name.endswith(_LEFT_BEHIND)
        if file.is_file() and not (left or name.as_posix() in known):
            near = difflib.get_close_matches(name.as_posix(), known, 1)
            hint = f"Did you mean {near[0]}?" if near else "Rename it, or move it elsewhere."
            raise UsageError(f"{file} takes the place of no template. {hint}")
