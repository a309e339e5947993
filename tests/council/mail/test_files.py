"""A letter's pictures and voice notes, from the door to her prompt and to their erasure."""

import base64
import io
import json
from dataclasses import replace

import pytest
from PIL import Image

import ajar
from ajar.council import seats
from ajar.council.turn.steering import steering_turn
from ajar.engines.loading import loaded
from ajar.engines.perception import TRANSCRIBER, Reader
from ajar.house.privacy import forgetting
from ajar.mailbox import intake
from ajar.mailbox.files import File
from ajar.mailbox.letter import Address
from ajar.upkeep import export
from ajar.upkeep.forgetting import carry_out
from simulation.scripted import play, stored_prompts, write
from tests.council.story import do, rows
from tests.media import SPOKEN, red_circle, saved

PICTURE = File(1, "tree.png", "", None, saved(red_circle()))
VOICE = File(2, "voice.ogg", "", 3.0, SPOKEN)
SEEN, HEARD = "A medlar beside a wall.", "My neighbour Oswin keeps bees."
DM = Address("discord", "@7", "9")


@pytest.fixture
def read(monkeypatch):
    """What the two models were given. They are scripted."""
    given = []

    async def words(reader, data):
        given.append(data)
        return HEARD if reader is TRANSCRIBER else SEEN

    monkeypatch.setattr(Reader, "read", words)
    return given


async def answered(nova, script):
    """The prompt in which she answers."""
    await play(nova, "OPEN mailbox", "PASS")
    return [text for text in script.prompts if "Write your reply" in text][-1]


def on_disk(home):
    return b"".join(file.read_bytes() for file in home.folder.glob("house.db*"))


async def test_no_model_has_a_file_until_she_opens_its_letter(nova, script, db, read):
    await write(db, "Ada", "Look.", files=[PICTURE, VOICE])
    await play(nova, "PASS", "SCAN mailbox", "OPEN mailbox")
    assert read == []
    await play(nova, "PASS", "PASS")
    assert read == [PICTURE.data, VOICE.data]
    (prompt,) = [text for _, text in await stored_prompts(db) if SEEN in text or HEARD in text]
    assert f"(SmolVLM-256M-Instruct) describes it. It may be wrong.]\n> {SEEN}" in prompt
    assert f"(whisper-base) hears it. It may mishear.]\n> {HEARD}" in prompt
    assert await rows(db, "SELECT state FROM letters") == [("answered",)]


async def test_she_remembers_a_voice_note_with_its_sender_alone(nova, script, db, read):
    await write(db, "Ada", "[Voice note 2]", files=[VOICE])
    await answered(nova, script)
    await write(db, "Ada", "Who keeps bees?")
    assert HEARD in await answered(nova, script)
    await write(db, "Ben", "Who keeps bees?")
    assert "Oswin" not in await answered(nova, script)


async def test_a_letter_that_she_leaves_is_not_described_again(nova, script, db, read):
    script.replies("")
    await write(db, "Ada", "Look.", files=[PICTURE])
    assert [SEEN in await answered(nova, script) for _ in range(2)] == [True, True]
    assert len(read) == 1


async def test_a_long_transcript_comes_in_parts(nova, script, db, monkeypatch):
    async def words(reader, data):
        return " ".join(f"word{n}" for n in range(2000))

    monkeypatch.setattr(Reader, "read", words)
    await write(db, "Ada", "[Voice note 2]", files=[VOICE])
    assert "word1999" in await answered(nova, script)
    assert any("Part 1 of" in text and "word0 " in text for text in script.prompts)
    assert await rows(db, "SELECT state FROM letters") == [("answered",)]


async def test_a_letter_deleted_while_it_is_described_reaches_no_prompt(
    nova, script, db, monkeypatch
):
    async def words(reader, data):
        await do(db, intake.delete, "m1")
        return SEEN

    monkeypatch.setattr(Reader, "read", words)
    await write(db, "Ada", "My tree.", key="m1", files=[PICTURE, VOICE])
    await play(nova, "OPEN mailbox", "PASS")
    assert not any("My tree" in text or SEEN in text for text in script.prompts)


async def test_without_the_model_the_file_is_named_to_all_and_the_letter_stands(
    nova, script, db, home, monkeypatch, tmp_path
):
    monkeypatch.setenv("AJAR_CACHE", str(tmp_path / "empty"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    await write(db, "Ada", "Is it ripe?", files=[PICTURE], address=DM, language="de")
    prompt = await answered(nova, script)
    assert "Is it ripe?" in prompt and "tree.png: not readable" in prompt
    posts = [text for (text,) in await rows(db, "SELECT text FROM post_parts")]
    assert posts[1].startswith("`tree.png` konnte nicht gelesen werden.")
    ((alarm,),) = await rows(db, "SELECT message FROM alarms")
    assert "Could not fetch HuggingFaceTB/SmolVLM" in alarm and "tree.png" not in alarm
    async with ajar.open_house(home.folder) as house:
        (letter,) = await house.letters()
    assert (letter["state"], letter["unread_files"]) == ("answered", ["tree.png"])


@pytest.mark.parametrize("erase", [(intake.delete, "m1"), (forgetting.ask, "terminal:Ada")])
@pytest.mark.parametrize("is_open", [False, True])
async def test_erasure_takes_the_files_and_their_words(
    nova, script, db, home, read, erase, is_open
):
    script.replies(f"So: {HEARD}")
    await write(db, "Ada", "Look.", key="m1", files=[PICTURE, VOICE], open=is_open)
    await answered(nova, script)
    traces = [PICTURE.data[-60:-20], SPOKEN[900:940], b"medlar", b"Oswin", b"tree.png"]
    assert all(trace in on_disk(home) for trace in traces)
    await do(db, *erase)
    await carry_out(home, db, running=False)
    assert [trace for trace in traces if trace in on_disk(home)] == []


async def test_an_export_holds_the_files(db):
    await write(db, "Ada", "Look.", files=[PICTURE])
    async with db.read() as tx:
        lines = [json.loads(line) async for line in export.lines(tx)]
    (row,) = [line["row"] for line in lines if line["table"] == "letter_files"]
    assert bytes.fromhex(row["data"]) == PICTURE.data


@pytest.fixture
async def seeing(nova, home, clock, model_server):
    home.settings_file.write_text(f"{model_server.toml()}sees = true")
    async with loaded(home, home.settings(), ["default"], {}, clock) as models:
        yield replace(nova, seats=dict.fromkeys(seats.SEATS, models["default"]))


async def shown(seeing, script, model_server):
    """The pictures in each request that had any."""
    for move in ("OPEN mailbox", "PASS", "PASS"):
        script.will(move)
        await steering_turn(seeing)
    contents = [request["messages"][-1]["content"] for request in model_server.requests]
    return [
        [part["image_url"]["url"] for part in content if part["type"] == "image_url"]
        for content in contents
        if isinstance(content, list)
    ]


async def test_a_model_that_sees_gets_the_picture_and_only_a_transcript(
    seeing, script, model_server, db, read
):
    await write(db, "Ada", "[Picture 1]", files=[PICTURE, VOICE], sent_at=1.0)
    await write(db, "Ada", "What is this?", sent_at=2.0)
    url = f"data:image/png;base64,{base64.b64encode(PICTURE.data).decode()}"
    assert await shown(seeing, script, model_server) == [[url]]
    assert read == [VOICE.data]
    assert await rows(db, "SELECT state FROM letters") == [("answered",)] * 2


async def test_pictures_are_fitted_to_the_context_and_the_rest_described(
    seeing, script, model_server, db, read
):
    large = replace(PICTURE, data=saved(red_circle((1568, 1176))))
    await write(db, "Ada", "Look. " * 2000, files=[replace(large, number=n) for n in range(10)])
    (urls,) = await shown(seeing, script, model_server)
    images = [Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))) for url in urls]
    assert (len(images), len(read)) == (8, 2)
    assert sum(image.width * image.height for image in images) / 750 <= 8192 / 4
    assert await rows(db, "SELECT state FROM letters") == [("answered",)]
