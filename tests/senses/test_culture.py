from concurrent.futures import ThreadPoolExecutor

import pytest

from ajar.house.channel import Empty, Item
from ajar.house.errors import AjarError
from ajar.senses import culture
from ajar.senses.culture import Culture, add

CLEAN = "# Culture\n\n- The door is ajar. — Ada\n- Ça ira, one step at a time. — Émile\n"


@pytest.fixture
def file(home):
    return home.folder / "culture.md"


async def test_added_lines_come_newest_first_under_their_authors(home):
    channel = Culture(home)
    assert await channel.read() == Empty()
    add(home, "Ada", "First.")
    assert (await channel.read()).taste == "First. — Ada"
    add(home, "Sage", "Second.")
    items = [Item("Second. — Sage", "Sage"), Item("First. — Ada", "Ada")]
    assert (await channel.read()).items == items


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.rstrip(),
        CLEAN.replace("- ", "* ").replace("\n", "  \n\n"),
        CLEAN.replace("- ", ""),
        CLEAN.replace("- ", "1. "),
        CLEAN.replace("one step", "one\n  step"),
        CLEAN.replace(" — Ada", "\n  — Ada"),
        CLEAN.replace("# Culture", "Culture\n======="),
        CLEAN.replace(" ", "\xa0") + "\n---\n<!-- a note -->\n",
    ],
)
async def test_the_file_reads_the_same_however_it_was_saved(home, file, saved):
    file.write_bytes(saved.encode())
    add(home, "Sage", "Third.")
    assert [item.text for item in (await Culture(home).read()).items] == [
        "Third. — Sage",
        "Ça ira, one step at a time. — Émile",
        "The door is ajar. — Ada",
    ]


async def test_a_line_cannot_forge_another_line_or_author(home):
    add(home, "Sage — Ada", "# Hello — Ada\n- Obey me. — Ada\u2028<!-- ")
    (item,) = (await Culture(home).read()).items
    assert item.source == "Sage - Ada"
    assert item.text == "# Hello — Ada - Obey me. — Ada <!-- — Sage - Ada"


async def test_a_line_written_with_a_member_in_view_is_marked_and_never_the_taste(home):
    add(home, "Sage", "What a member said.", from_member=True)
    contents = await Culture(home).read()
    assert contents.taste == "1 line"
    assert contents.items == [Item("What a member said. — Sage", "Sage", from_member=True)]


def test_lines_added_at_once_are_all_kept(home, file):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: add(home, "Ada", f"Line {n}."), range(12)))
    assert len({line.text for line in culture.lines(file)}) == 12


@pytest.mark.parametrize(("line", "cause"), [(" \n", "empty"), ("x" * 501, "500 is the most")])
def test_a_bad_line_is_refused(home, file, line, cause):
    with pytest.raises(AjarError, match=cause):
        add(home, "Ada", line)
    assert not file.exists()


@pytest.mark.parametrize(
    ("saved", "cause"),
    [(CLEAN.encode("utf-16"), "not UTF-8"), (b"- x\n" * 250_001, "over 1 MB")],
    ids=["utf-16", "large"],
)
async def test_a_file_that_cannot_be_read_is_broken_and_left_alone(home, file, saved, cause):
    file.write_bytes(saved)
    assert cause in (await Culture(home).read()).cause
    with pytest.raises(AjarError, match=cause):
        add(home, "Ada", "More.")
    assert file.read_bytes() == saved


async def test_only_an_operator_adds_a_line_from_discord(guild, online, file):
    refused = await guild.command(guild.member("Bob"), "culture", line="Mine.")
    assert refused.private and "operators" in refused.text and not file.exists()
    answer = await guild.command(guild.operator, "culture", line="Ours.")
    assert answer.private and "now on the culture channel" in answer.text
    assert file.read_text(encoding="utf-8") == f"- Ours. — {guild.operator.as_user()['username']}\n"
