"""An operator's own wording is checked before anything is recorded."""

import re

import pytest

from ajar.features import council
from ajar.house.errors import UsageError
from ajar.startup.run import Plan, run_house


def put(home, name, text):
    file = home.folder / "templates" / name
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)


@pytest.mark.parametrize(
    ("name", "text", "told"),
    [
        ("residents/news.txt", "{{ nmae }}", "news.txt is not a usable template: it uses nmae"),
        ("residents/news.txt", "{% if waiting %}{{ nmae }}{% endif %}", "it uses nmae"),
        ("council/roles/poet.txt", "{{ name | shout }}", "No filter named 'shout'"),
        ("council/roles/poet.txt", "{{ name.frist }}", "no attribute 'frist'"),
        ("council/roles/poet.txt", "{% if %}", "poet.txt is not a usable template"),
        ("council/roles/poett.txt", "Rhyme.", "Did you mean council/roles/poet.txt?"),
        ("council/roles/poet.txt.txt", "Rhyme.", "Did you mean council/roles/poet.txt?"),
        ("resident/news.txt", "News.", "Did you mean residents/news.txt?"),
        ("zzz", "Rhyme.", "takes the place of no template"),
    ],
)
async def test_a_wrong_template_stops_the_start_and_marks_nothing(
    home, model_server, name, text, told
):
    home.settings_file.write_text(model_server.toml())
    put(home, name, text)
    with pytest.raises(UsageError, match=re.escape(told)):
        await run_house(home, Plan(turns=1))
    assert not home.database_file.exists()


def test_a_right_template_is_used_whatever_an_editor_left_beside_it(home):
    put(home, "council/roles/poet.txt", "\ufeffRhyme for {{ name }}.\r\n")
    for name in (".DS_Store", "council/roles/poet.txt~", "council/roles/.poet.txt.swp"):
        put(home, name, "x")
    assert council.templates(home, home.settings())("roles/poet") == "Rhyme for Nova."
