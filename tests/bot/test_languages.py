"""What the bot itself says follows a member's Discord locale."""

import string
import tomllib
from importlib import resources

import pytest

from ajar.house import messages
from ajar.house.messages import say
from simulation.loopback_discord.guild import until
from simulation.scripted import play


def placeholders(language):
    file = tomllib.loads((resources.files(messages) / f"{language}.toml").read_text("utf-8"))
    return {
        f"{section}.{name}": {
            field
            for form in (words.values() if isinstance(words, dict) else [words])
            for _, field, *_ in string.Formatter().parse(form)
        }
        - {None, "sends"}  # which only English lists
        for section in file.keys() - {"thousands"}
        for name, words in file[section].items()
    }


@pytest.mark.parametrize("language", sorted(messages.languages() - {"en"}))
def test_each_file_has_every_message_and_says_that_it_is_translated(language):
    assert placeholders(language) == placeholders("en")
    assert say(language, "translation.note")


@pytest.mark.parametrize(("locale", "language"), [("de", "de"), ("es-419", "es"), ("fr", "en")])
async def test_every_members_command_answers_in_their_language(guild, online, locale, language):
    ada = guild.member("Ada", locale=locale)
    for command, options, key in [
        ("help", {}, "help.privacy"),
        ("nova", {}, "nova.no_page"),
        ("letter", {"text": "Hello"}, "letter.by_dm"),
        ("letters", {}, "letters.no_usual_wait"),
        ("sage", {"text": " "}, "remark.empty"),
        ("status", {}, "error.operators"),
        ("privacy", {}, "privacy.erasing"),
        ("forget", {}, "forget.beyond"),
    ]:
        answer = await guild.command(ada, command, **options)
        assert say(language, key) in answer.messages[0].text
    cancelled = await guild.click(ada, answer, say(language, "forget.cancel"))
    assert cancelled.text == say(language, "forget.cancelled")
    described = guild.commands["help"]["description_localizations"]
    assert described.get(locale, say("en", "command.help")) == say(language, "command.help")


async def test_a_plain_message_has_the_language_of_the_last_command_until_they_are_forgotten(
    guild, online, nova, script, settled, column
):
    ada, known = guild.member("Ada", locale="de"), "SELECT language FROM discord_languages"
    await guild.command(guild.member("Ben"), "help")
    await guild.command(ada, "help")
    assert await until(lambda: column(known)) == ["de"]
    await online.stop()
    await online.start()
    guild.say(ada, "Hallo")
    await settled()
    script.replies("")
    await play(nova, "OPEN mailbox", "SHELVE mailbox")
    await settled()
    assert [post.content for post in guild.dm(ada).posts] == [
        say("de", key, name="Nova") for key in ("letter.stored", "letter.shelved")
    ]

    pia = guild.member("Pia", locale="es-ES")
    await guild.command(pia, "nova")
    await guild.click(pia, await guild.command(pia, "forget"), "Borrar")
    await guild.command(pia, "privacy")
    await settled()
    assert await column(known) == ["de"]


@pytest.mark.parametrize(("hers", "servers"), [("es", "de"), (None, "es-ES"), ("fr", "es-ES")])
async def test_a_stranger_gets_her_language_or_else_the_servers(
    guild, bot, home, ada, hers, servers
):
    guild.locale = servers
    home.settings_file.write_text(f'[council]\nlanguage = "{hers}"\n' if hers else "")
    await bot.start()
    (notice,) = await guild.replies_to(guild.say(ada, "Hola"))
    assert notice.content == say("es", "letter.stored", name="Nova")
    assert await until(lambda: guild.gateway.presences) == [
        ("online", say("es", "state.rest", name="Nova"))
    ]
