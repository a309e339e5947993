"""Pictures and voice notes at the Discord door."""

from dataclasses import replace

from ajar.bot.incoming.handling import STORED
from simulation.loopback_discord.things import File
from tests.media import SPOKEN, red_circle, saved

PICTURE = File("tree.png", saved(red_circle()), "image/png")
VOICE = File("voice-message.ogg", SPOKEN, "audio/ogg", seconds=3.1)
STORED_FILES = "SELECT name FROM letter_files WHERE words IS NULL ORDER BY id"


def fetches(guild):
    return sum("/attachments/" in line for line in guild.rest.requests)


async def test_files_are_fetched_on_arrival_and_follow_edits_and_deletion(
    guild, online, ada, sealed, column
):
    message = guild.say(ada, "", files=[PICTURE, VOICE])
    lines = "[Picture 1: tree.png]\n\n[Voice note 2: voice-message.ogg, 3 seconds]"
    assert await sealed() == [lines]
    guild.files.clear()  # the links expire
    guild.edit(message, "Mine.")
    assert await sealed() == [f"Mine.\n\n{lines}"]
    assert await column(STORED_FILES) == ["tree.png", "voice-message.ogg"]
    message.files.popitem()
    guild.edit(message, "Mine.")
    assert await sealed() == ["Mine.\n\n[Picture 1: tree.png]"]
    assert await column(STORED_FILES) == ["tree.png"]
    guild.delete(message)
    assert (await sealed(), await column(STORED_FILES)) == ([], [])


async def test_what_cannot_be_read_is_named_to_both_and_the_rest_stands(
    guild, online, ada, sealed, column
):
    files = [
        File("cut.png", PICTURE.data[:200], "image/png"),
        File("huge.jpg", bytes(25_000_001), "image/jpeg"),
        replace(VOICE, name="long.ogg", seconds=301),
        File("film.mp4", b"a film", "video/mp4"),
        PICTURE,
    ]
    message = guild.say(ada, "Here.", files=files)
    (body,) = await sealed()
    assert body.split("\n\n") == [
        "Here.",
        "[Attachment cut.png: not readable]",
        "[Attachment huge.jpg: not readable. A file may have at most 25 MB]",
        "[Attachment long.ogg: not readable. A letter may have at most 5 minutes of sound]",
        "[Attachment film.mp4: not readable]",
        "[Picture 1: tree.png]",
    ]
    _, notice = await guild.replies_to(message, 2)
    assert [f"`{file.name}`" in notice.content for file in files] == [True] * 4 + [False]
    assert (message.reactions, fetches(guild)) == ([STORED], 2)


async def test_a_letter_by_command_takes_a_file(guild, online, ada, sealed, column):
    await guild.command(ada, "letter", text="Look.", file=PICTURE)
    answer = await guild.command(ada, "letter", text="And this.", file=File("a.zip", b"PK", None))
    assert answer.private and "`a.zip` could not be read" in answer.text
    assert await sealed() == [
        "Look.\n\n[Picture 1: tree.png]",
        "And this.\n\n[Attachment a.zip: not readable]",
    ]
    assert '"name": "tree.png"' in (await guild.command(ada, "privacy")).text


async def test_a_picture_that_is_no_letter_is_not_fetched(guild, online, ada, settled):
    guild.say(ada, "For the room.", guild.shared, files=[PICTURE])
    await settled()
    assert fetches(guild) == 0


async def test_a_file_that_discord_keeps_failing_to_give_holds_up_no_letter(
    guild, online, ada, sealed
):
    guild.fail("GET /attachments/.*", 503, times=1000)
    await guild.command(ada, "letter", text="Look.", file=PICTURE)
    message = guild.say(ada, "Here.", files=[PICTURE])
    assert [body.partition("\n\n")[2] for body in await sealed()] == [
        "[Attachment tree.png: not readable]"
    ] * 2
    assert "Send it again" in (await guild.replies_to(message))[-1].content
