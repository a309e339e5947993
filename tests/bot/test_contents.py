"""She reads all that a person sees in a message. The examples are model-written."""

from ajar.bot.incoming.handling import REFUSED
from simulation.loopback_discord.things import PRIVATE_THREAD, File
from simulation.scripted import play

TEXT = "Grüße, café.\nA second line."
RUSSIAN = "Здравствуйте! Это письмо написано в старой кодировке, и оно довольно длинное."
CARD = {
    "type": "rich",
    "author": {"name": "The club"},
    "title": "Star party",
    "url": "https://example.org/party",
    "description": "Bring a torch.",
    "fields": [{"name": "Where", "value": "The hill"}],
    "image": {"url": "https://example.org/hill.png"},
    "footer": {"text": "Weather permitting"},
}
CARD_READS = (
    "The club\nStar party (https://example.org/party)\nBring a torch.\nWhere: The hill\n"
    "[Picture: not readable]\nWeather permitting"
)
PICTURE = {"media": {"url": "https://example.org/moon.png"}, "description": "The moon"}
LAYOUT = {
    "type": 17,
    "components": [
        {"type": 10, "content": "# Minutes <:blobwave:833344455566677788>"},
        {"type": 14},
        {
            "type": 9,
            "components": [{"type": 10, "content": "We met."}],
            "accessory": {"type": 2, "style": 5, "label": "More", "url": "https://example.org"},
        },
        {"type": 12, "items": [PICTURE]},
        {"type": 13, "name": "a.txt", "size": 1, "file": {"url": "https://example.org/a.txt"}},
        {
            "type": 1,
            "components": [
                {"type": 3, "custom_id": "c", "placeholder": "Next time?"}
                | {"options": [{"label": "May", "value": "5", "description": "warm"}]}
            ],
        },
    ],
}


async def test_markup_reaches_her_as_it_is_shown(home, guild, bot, ada, ben, sealed):
    home.settings_file.write_text('[council]\ntimezone = "Europe/Berlin"')
    staff = guild.channel("staff")
    staff.denied = {"view_channel"}
    public, private = guild.thread(guild.general), guild.thread(guild.general, PRIVATE_THREAD)
    await bot.start()
    shown = {
        f"{ben.mention} <@!{ben.id}> <@5> <@{10**20 - 1}>": "@Ben @Ben @unknown-user @unknown-user",
        f"Hey <@&{guild.operator_role}> <@&5>": "Hey @operator @unknown-role",
        f"<#{guild.general.id}> <#{public.id}>": "#general #thread",
        f"<#{staff.id}> <#{private.id}> <#5>": "#unknown #unknown #unknown",
        "<:blobwave:833344455566677788><a:spin:5>": ":blobwave::spin:",
        "</quote ask:5> <id:customize> <sound:5:6>": "/quote ask Channels & Roles [A sound]",
        "<t:1618953630:R>": "Tuesday 20 April 2021, 23:20 CEST",
        "<t:9999999999999> a < b > c": "<t:9999999999999> a < b > c",
        "`<@5>` ```\n<t:5>\n``` \\<#5>": "`<@5>` ```\n<t:5>\n``` \\<#5>",
    }
    for typed in shown:
        guild.say(ada, typed, guild.letters)
    assert await sealed() == list(shown.values())


async def test_a_forward_reads_like_the_message_itself(guild, online, ada, ben, sealed):
    more = {
        "embeds": [CARD],
        "components": [LAYOUT],
        "sticker_items": [{"id": "5", "name": "Wave", "format_type": 1}],
        "files": [File("notes.md", b"# Notes <@5>"), File("cat.png", b"\x89PNG", "image/png")],
    }
    first = guild.say(ada, f"Ask {ben.mention}", guild.letters, **more)
    guild.say(ada, "", forward=first)
    written, forwarded = await sealed()
    assert written.split("\n\n") == [
        *("Ask @Ben", "[Attachment notes.md]\n# Notes <@5>", "[Attachment cat.png: not readable]"),
        *(CARD_READS, "# Minutes :blobwave:", "We met.", "[Button More https://example.org]"),
        "[Picture: not readable. It is described as: The moon]",
        *("[Attachment a.txt: not readable]", "[Menu] Next time?\n- May (warm)", "[Sticker Wave]"),
    ]
    assert forwarded == f"[Forwarded]\n{written}"


async def test_a_poll_and_a_name_in_an_embed_are_read_in_the_room_too(
    guild, online, ada, ben, settled, column
):
    answers = [{"text": "Mars", "emoji": {"id": "5", "name": "red"}}, {"text": "Venus"}]
    poll = {
        "question": {"text": "Which planet?"},
        "answers": [{"answer_id": n, "poll_media": one} for n, one in enumerate(answers)],
        "expiry": "2040-01-01T00:00:00+00:00",
    }
    guild.say(ada, "", guild.shared, poll=poll)
    guild.say(ada, "", guild.shared, embeds=[{"type": "rich", "description": f"By {ben.mention}"}])
    await settled()
    assert await column("SELECT text FROM room_messages") == [
        *("[Poll] Which planet?\n- :red: Mars\n- Venus", "By @Ben")
    ]


async def test_a_links_preview_joins_a_letter_until_she_has_opened_it(
    guild, online, ada, nova, script, sealed
):
    def preview(title):
        message.more = {"embeds": [{"type": "article", "title": title}]}
        guild.announce(message, "MESSAGE_UPDATE")

    message = guild.say(ada, "https://example.org")
    await sealed()
    preview("Comets")
    assert await sealed() == ["https://example.org\n\n[Preview of a link]\nComets"]
    script.replies("")
    await play(nova, "OPEN mailbox", "PASS")
    preview("Changed")
    assert await sealed() == ["https://example.org\n\n[Preview of a link]\nComets"]


async def test_a_text_file_reads_the_same_however_it_was_saved_and_labelled(
    guild, online, ada, sealed
):
    windows, labelled = TEXT.replace("\n", "\r\n"), "text/plain; charset={}".format
    saved = [
        *((TEXT, "utf-8", label) for label in (None, "application/octet-stream", "text/plain")),
        *((TEXT, "utf-8", labelled(name)) for name in ("Windows-1252", "UTF-16", "nonesuch")),
        *((windows, name, None) for name in ("utf-8-sig", "utf-16", "utf-32", "cp1252")),
        (windows, "utf-16", labelled("windows-1252")),
        (windows, "utf-16-be", labelled("UTF-16BE")),
        (windows, "cp1252", labelled("utf-8")),
        ("“Quoted”", "cp1252", labelled("ISO-8859-1")),
        ("こんにちは", "iso-2022-jp", labelled("ISO-2022-JP")),
        ("こんにちは", "shift_jis", labelled("Shift_JIS")),
        (RUSSIAN, "cp1251", None),
    ]
    for text, encoding, label in saved:
        guild.say(ada, "", files=[File("message.txt", text.encode(encoding), label)])
    guild.say(ada, "", files=[File("message.txt", RUSSIAN[:11].encode()[:-1], None)])
    assert await sealed() == [*(text.replace("\r", "") for text, *_ in saved), "Здравствуй\ufffd"]


async def test_text_is_known_by_what_a_file_holds(guild, online, ada, sealed):
    for file in [
        File("Makefile", b"all:", None),
        File("a.json", b"{}", "application/json"),
        File("a.bin", bytes(range(256)), None),
        File("big.dat", b"x" * 30_000_000, None),
        File("a.pdf", b"%PDF-1.4", None),
    ]:
        guild.say(ada, "", files=[file])
    assert await sealed() == [
        *("[Attachment Makefile]\nall:", "[Attachment a.json]\n{}"),
        *(f"[Attachment {name}: not readable]" for name in ("a.bin", "big.dat", "a.pdf")),
    ]
    assert sum("/attachments/" in line for line in guild.rest.requests) == 3


async def test_a_long_paste_that_cannot_be_read_is_refused_visibly(guild, online, ada, sealed):
    guild.fail("GET /attachments/.*", 404)
    message = guild.say(ada, "", files=[File("message.txt", b"gone")])
    assert (await sealed(), message.reactions) == ([], [REFUSED])
    assert "could not be read" in message.channel.posts[0].content


async def test_people_who_share_a_webhook_do_not_share_a_correspondence(
    guild, bot, nova, script, settled
):
    hook, application = guild.member("Hook", bot=True), guild.new_id()
    guild.settings["allowed_bot_ids"] = [application]
    await bot.start()
    through = {"webhook_id": str(hook.id), "application_id": str(application)}
    prompts = []
    for name, avatar, text in [
        ("Ivy", "a", "I keep quinces."),
        ("Jo", "a", "And I?"),
        ("Ivy", "b", "And this Ivy?"),
        ("Ivy", "a", "What do I keep?"),
    ]:
        author = hook.as_user() | {"username": name, "avatar": avatar, "discriminator": "0000"}
        guild.say(hook, text, guild.letters, author=author, **through)
        await settled()
        await play(nova, "OPEN mailbox", "PASS")
        prompts.append(next(prompt for prompt in script.prompts if text in prompt))
    assert ["quinces" in prompt for prompt in prompts] == [True, False, False, True]
