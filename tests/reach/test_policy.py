import pytest

from ajar.house.errors import AjarError, UsageError
from ajar.house.home import Home
from ajar.reach.core.card import Person, Request
from ajar.reach.core.policy import Scope
from ajar.reach.setup import route_of
from tests.reach.cloud import set_up

ADA = Person("uid:1", "Ada")


@pytest.mark.parametrize(
    ("pattern", "allowed", "refused"),
    [
        ("README.md", ["README.md"], ["vendor/README.md", "README.md/a", "readme.md"]),
        ("*.md", ["a.md"], ["docs/a.md", "a.mdx"]),
        ("docs/*", ["docs/a"], ["docs/a/b", "docs"]),
        ("docs/**", ["docs/a", "docs/a/b/c"], ["docs", "docs2/a", "src/docs/a", "docs/.a"]),
        ("**/*", ["a", "a/b"], [".a", "a/.b/c", "../a"]),
        ("**/**/t?st/**/*.p[yi]", ["test/a.py", "a/b/test/c/d.pi"], ["test.py", "a/test/b.pyc"]),
    ],
)
def test_a_pattern_starts_at_the_root_and_a_star_stays_in_one_name(pattern, allowed, refused):
    scope = Scope("/", ("**",), (pattern,), 2000)
    assert [path for path in allowed + refused if scope.may_send(path)] == allowed


def test_only_folders_that_could_hold_an_inspected_file_are_entered():
    scope = Scope("/", ("docs/**/*.md", "src/*.py", "build"), (), 2000)
    folders = ["docs", "docs/a/b", "src", "src/deep", "build", "other", "docs/.git"]
    assert list(filter(scope.may_enter, folders)) == ["docs", "docs/a/b", "src"]


@pytest.mark.parametrize(
    ("reach", "cause"),
    [
        ({"send": "docs/**"}, "reach.send"),
        ({"send": []}, "needs reach.send"),
        ({"inspect": []}, "needs reach.inspect"),
        ({"send": ["../**"]}, "inside root"),
        ({"send": ["/docs/**"]}, "inside root"),
        ({"send": [""]}, "inside root"),
        ({"send": ["**/*", "!private/**"]}, "cannot exclude"),
        ({"send": ["docs\\*.md"]}, "with /"),
        ({"send": ["*.{md,py}"]}, "list each pattern"),
        ({"send": ["docs/**.md"]}, "alone between slashes"),
        ({"sned": ["docs/**"]}, "reach.sned is not a setting"),
        *(({"max_cost": bad}, "reach.max_cost") for bad in (-1, float("nan"), float("inf"), "1")),
        *(({"max_characters": bad}, "reach.max_characters") for bad in (0, True, 2500.5, 10**9)),
        ({"max_output_tokens": 0}, "reach.max_output_tokens"),
    ],
)
async def test_a_malformed_policy_or_budget_fails_closed(home, root, cloud, ask, reach, cause):
    set_up(home, cloud, root, **reach)
    with pytest.raises(UsageError, match=cause):
        await ask(search="needle")
    assert cloud.requests == []


@pytest.mark.parametrize(
    ("folder", "cause"),
    [(".", "house's own"), ("notes", "house's own"), ("gone", "find"), ("ajar.toml", "a folder")],
)
async def test_the_root_is_a_folder_outside_the_house(home, cloud, ask, folder, cause):
    (home.folder / "notes").mkdir()
    set_up(home, cloud, folder)
    with pytest.raises(UsageError, match=cause):
        await ask(search="needle")


@pytest.mark.parametrize(
    ("model", "search", "cause"),
    [
        ("unpriced", None, "no input_price"),
        ("default", None, "Reach can ask: unpriced, free"),
        ("missing", None, r"no \[models.missing\]"),
        ("free", "needle", "needs reach.root"),
    ],
)
async def test_what_is_missing_from_the_settings_is_named(home, cloud, ask, model, search, cause):
    home.settings_file.write_text(
        f'[models.unpriced]\nurl = "{cloud.url}"\n'
        f'[models.free]\nurl = "{cloud.url}"\ninput_price = 0\noutput_price = 0\n'
    )
    with pytest.raises(UsageError, match=cause):
        await ask(model, search=search)


async def test_a_real_preview_reads_no_secret(home, db, cloud, monkeypatch):
    read = []
    monkeypatch.setattr(Home, "secret", lambda _, name: read.append(name))
    await route_of(home, db).preview(ADA, Request.of("anthropic", "Why?", evidence=True))
    assert (read, cloud.requests) == ([], [])


async def test_a_running_house_sees_a_price_edited_after_the_preview(home, db, root, cloud):
    route = route_of(home, db)
    card = await route.preview(ADA, Request.of("openai", "Why?"))
    set_up(home, cloud, root, model={"output_price": 16.0})
    with pytest.raises(AjarError, match="changed"):
        await route.approve(ADA, card.id)
    assert cloud.requests == []
