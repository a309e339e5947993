"""The manual agrees with the code."""

import re
import tomllib
from pathlib import Path

import pytest

from ajar.features import FEATURES
from ajar.house.settings import Settings, validated
from scripts import reference

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@pytest.mark.parametrize("name", ["commands.md", "settings.md"])
def test_the_reference_is_what_the_code_gives(name):
    text = (ROOT / "docs" / name).read_text()
    assert reference.GENERATED.search(text)
    assert text == reference.current(text), "Run `make docs`."


def test_every_setting_says_what_it_means():
    assert not re.findall(r"(?m)^\| (`\w+`).*\|  \|$", reference.settings()), "Add a docstring."


def anchors(page):
    prose = re.sub(r"(?s)```.*?```", "", page.read_text())
    headings = re.findall(r"(?m)^#+ (.*)", prose)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@each_page
def test_every_link_leads_somewhere(page):
    broken = []
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(f"{name}#{anchor}")
    assert not broken


def test_every_example_of_settings_is_accepted():
    examples = [
        (page.name, tomllib.loads(text))
        for page in PAGES
        for text in re.findall(r"(?s)```toml\n(?!\[project)(.*?)```", page.read_text())
    ]
    assert examples
    for name, tables in examples:
        settings = validated(Settings, tables, name)
        for feature in FEATURES:
            feature.validate(settings)


@each_page
def test_every_command_and_option_that_is_shown_exists(page):
    usages = [row.split() for row in re.findall(r"(?m)^\| `(.*?)` \|", reference.commands())]
    for line in re.findall(r"(?m)(?:^|`)ajar (?:--home \S+ )?([a-z][^`#\n]*)", _code(page)):
        same = [usage for usage in usages if usage[0] == line.split()[0]]
        known = {word.strip("[]") for usage in same for word in usage} | {"--help"}
        assert same and set(re.findall(r" (--[\w-]+)", line)) <= known, line


def _code(page):
    return "\n".join(re.findall(r"(?s)```sh.*?```|`ajar [^`]*`", page.read_text()))
