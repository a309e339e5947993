"""Prompt wording, from the package's template files or the operator's own in their place."""

import jinja2

from ajar.house.errors import UsageError
from ajar.house.home import Home


class Templates:
    """Read once, at start. Only the house's own values go into one: outside text is a block."""

    def __init__(self, home: Home, package: str, **shared: object) -> None:
        shipped = jinja2.PackageLoader(f"ajar.{package}")
        self._folder = home.folder / "templates" / package
        own = jinja2.FileSystemLoader(self._folder, encoding="utf-8-sig")
        environment = jinja2.Environment(
            loader=jinja2.ChoiceLoader([own, shipped]),
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            auto_reload=False,
        )
        environment.globals.update(shared)
        self._templates = {}
        for file in shipped.list_templates():
            try:
                self._templates[file.removesuffix(".txt")] = environment.get_template(file)
            except (jinja2.TemplateError, UnicodeDecodeError) as error:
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
