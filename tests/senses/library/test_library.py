"""The library in real steering turns and wakes, with a scripted model."""

import json
import os
import re

import pytest

from ajar.engines import encoder
from ajar.features.library import index_some
from ajar.house.channel import Empty
from ajar.house.errors import AjarError
from ajar.senses.library import channel, index, search
from ajar.senses.library import shelf as shelving
from ajar.senses.library.channel import Library
from ajar.senses.library.shelf import Shelf
from ajar.startup.run import Plan, run_house
from simulation.books import epub, pdf
from simulation.scripted import make_nova, play, stored_prompts
from tests.residents.living import plant, settled, woken
from tests.residents.mind import Mind, use
from tests.senses.world import ajar

STEPS = [f"Step {n} of the walk. {'We went on along the road. ' * 19}" for n in range(8)]
STEPS[4] = STEPS[4].replace("road", "glacier", 1)
BOOKS = {
    "a walk.epub": epub(
        *(f"<p>{step}</p>" for step in STEPS), title="A Long Walk", author="Ann Ode"
    ),
    "notes/bees.md": "# Hives\nBees swarm in May, when the old queen leaves.",
    "rules.txt": "If you want to read, open the library and think about a book.",
    "tides.pdf": pdf("The tide rises twice a day, because the moon pulls the sea."),
}


@pytest.fixture
def shelf(home, monkeypatch):
    monkeypatch.setattr(channel, "WAIT_SECONDS", 120)
    return Shelf(home)


@pytest.fixture
def new_nova(her_db, home, script, shelf):
    return lambda: make_nova(her_db, home, script, Library(shelf, her_db, encoder.encode))


@pytest.fixture
def nova(new_nova, home):
    plant(home, BOOKS)
    return new_nova()


async def given(nova, verb, wish="Next."):
    """The prompt of the turn after she said this and made the move."""
    nova.executive.thinks(wish)
    (_, prompt), *_ = await stored_prompts(nova.db, await play(nova, f"{verb} library", "PASS"))
    return prompt


def steps(prompt):
    return [int(n) for n in re.findall(r"Step (\d)", prompt)]


async def found(shelf, wish):
    return [one.book.path for one in await search.search(shelf, wish, encoder.encode)]


async def test_no_word_of_a_book_reaches_her_until_she_opens_it(nova):
    prompt = await given(nova, "SCAN", "What is there?")
    assert "“4 books. The next is A Long Walk, by Ann Ode.”" in prompt
    for line in ("A Long Walk, by Ann Ode (3 pages)", "Hives (1 page)", "tides (1 page)"):
        assert f"> {line}" in prompt
    assert not re.search("Step|queen|twice", "\n".join(nova.executive.prompts))


async def test_open_brings_what_bears_on_her_wish_and_not_on_her_asking(nova):
    prompt = await given(nova, "OPEN", "I want to open the library and read about a swarming bee.")
    assert "> Hives (whole):\n> # Hives\n> Bees swarm in May" in prompt
    assert not re.search("Step|twice|If you want", prompt)


async def test_a_wish_that_nothing_bears_on_is_told_so_and_gets_her_next_page(nova):
    prompt = await given(nova, "OPEN", "Volcanoes, please.")
    assert steps(prompt) == [0, 1, 2] and "No passage bore on your wish" in prompt


async def test_skip_reads_every_book_through_across_restarts_and_starts_again(nova, new_nova):
    pages = [await given(new_nova(), "SKIP") for _ in range(7)]
    assert list(map(steps, pages)) == [[0, 1, 2], [3, 4, 5], [6, 7], [], [], [], [0, 1, 2]]
    assert "queen" in pages[3] and "If you want" in pages[4] and "twice" in pages[5]


async def test_skip_reads_on_from_what_she_opened_and_each_book_keeps_her_place(nova):
    assert steps(await given(nova, "OPEN", "What is a glacier?")) == [4]
    assert "queen" in await given(nova, "OPEN", "Now Hives.")
    assert steps(await given(nova, "SKIP", "That made me think of tides.")) == [5, 6, 7]


async def test_a_book_that_she_names_opens_at_its_start_and_then_at_her_bookmark(nova):
    assert steps(await given(nova, "OPEN", "I will read A Long Walk.")) == [0]
    await given(nova, "OPEN", "Now Hives.")
    assert steps(await given(nova, "OPEN", "Back to Ann Ode.")) == [1, 2, 3]


async def test_new_changed_and_deleted_files_are_noticed(new_nova, home, shelf):
    nova = new_nova()
    assert await nova.channels[-1].read() == Empty() and not shelf.index_file.exists()
    plant(home, {"a.txt": "Owls hunt by night.", "b.txt": "Owls nest in barns."})
    assert "by night" in await given(nova, "OPEN", "Owls?")
    plant(home, {"a.txt": "Owls hunt at dusk.."})
    (shelf.folder / "b.txt").unlink()
    prompt = await given(nova, "OPEN", "Owls?")
    assert "at dusk" in prompt and "by night" not in prompt and "barns" not in prompt
    assert not await shelf.read_some()
    left = "SELECT (SELECT count(*) FROM passages), (SELECT count(*) FROM words('owls'))"
    assert await shelf.ask(lambda db: db.execute(left).fetchone()) == (1, 1)


async def test_a_turn_does_not_wait_for_many_new_books(nova, shelf, clock, monkeypatch):
    monkeypatch.setattr(shelving, "SOON_BYTES", 100)
    monkeypatch.setattr(shelving, "NICE", 0)  # or a busy machine would keep the test waiting
    assert await nova.channels[-1].read() == Empty("New books are still being shelved.")
    assert await index_some(shelf, clock) == 0 < await index_some(shelf, clock)
    assert (await nova.channels[-1].read()).taste.startswith("4 books.")
    plant(shelf.home, {"new.txt": "Volcanoes erupt. " * 9})
    assert "still being shelved" in await given(nova, "OPEN", "Volcanoes, please.")


async def test_a_link_or_a_hidden_file_is_never_read(new_nova, home, shelf):
    home.secrets_file.write_text("KEY=owl")
    plant(home, {".hidden/a.txt": "owl", "cover.jpg": "owl"})
    (shelf.folder / "key.txt").symlink_to(home.secrets_file)
    (shelf.folder / "up").symlink_to(home.folder)
    os.mkfifo(shelf.folder / "pipe.txt")
    assert await new_nova().channels[-1].read() == Empty("No file in it can be read.")
    assert list(await shelf.ask(index.left_out)) == ["key.txt", "pipe.txt", "up"]
    assert await found(shelf, "owl") == []


@pytest.mark.parametrize(("crashes", "left_out"), [(1, []), (9, ["b.txt"])])
async def test_a_file_that_crashes_its_reader_twice_is_left_out_alone(
    home, shelf, monkeypatch, crashes, left_out
):
    real, left = shelving.apart, [None] * crashes

    async def crashing(what, function, file, files, nice, seconds):
        sound = files[: [one.name for one in files].index("b.txt")] if left and files else files
        await real(what, function, file, sound, nice, seconds=seconds)
        if sound != files:
            left.pop()
            raise AjarError("It crashed.")

    monkeypatch.setattr(shelving, "apart", crashing)
    plant(home, {"a.txt": "owl", "b.txt": "owl"})
    while await shelf.read_some():
        pass
    assert list(await shelf.ask(index.left_out)) == left_out
    assert sorted(await found(shelf, "owl") + left_out) == ["a.txt", "b.txt"]


async def test_a_damaged_index_is_made_again_and_she_keeps_her_place(nova, new_nova, shelf):
    await given(nova, "SKIP")
    shelf.index_file.write_bytes(b"garbage" * 1000)
    with pytest.raises(AjarError, match="was damaged"):
        await shelf.read_some()
    assert steps(await given(new_nova(), "SKIP")) == [3, 4, 5]


async def test_a_passage_is_found_by_its_meaning_in_any_language(with_encoder, nova, shelf, clock):
    while not await index_some(shelf, clock):
        pass
    assert (await found(shelf, "Warum steigt das Meer?"))[:1] == ["tides.pdf"]
    assert (await found(shelf, "insects that make honey"))[:1] == ["notes/bees.md"]
    assert await found(shelf, "quarterly tax returns") == []


def test_an_operator_sees_each_book_and_why_a_file_is_left_out(home):
    plant(home, {"bees.md": BOOKS["notes/bees.md"], "scan.pdf": pdf("")})
    book, scan = json.loads(ajar("sense", "library", "--json").stdout)
    assert book == {"file": "bees.md", "book": "Hives", "problem": None}
    assert scan["file"] == "scan.pdf" and "OCR" in scan["problem"]
    assert "the old queen" in ajar("sense", "library", 'bees" OR (').stdout


async def test_a_resident_searches_it_only_if_it_is_among_her_folders(home, db):
    def offered(her):
        return "search_library" in [tool.name for tool in her.tools if tool.schema(her)]

    sage = settled(home, db, mind := Mind())
    assert not offered(sage)
    plant(home, BOOKS)
    assert offered(sage) and not offered(settled(home, db, mind, folders=["elsewhere"]))
    await woken(sage, use("search_library", query="tides"), "Twice a day.")
    (*_, (_, prompt)) = await stored_prompts(db)
    assert "> tides:\n> The tide rises twice a day" in prompt and "queen" not in prompt


async def test_a_new_house_has_its_books_from_her_first_turn(home, script, model_server):
    home.settings_file.write_text(model_server.toml())
    plant(home, BOOKS)
    script.thinks("Why do bees swarm?")
    script.will("OPEN library")
    await run_house(home, Plan(turns=2, wait=False))
    assert any("when the old queen leaves" in prompt for prompt in script.prompts)
