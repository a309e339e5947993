"""`ajar init`, against the loopback Discord, model server and web site."""

import json
import os
import pty
import stat
import tomllib

import pytest
from typer.testing import CliRunner

from ajar.commands.keeping import fetch, init
from ajar.commands.setting_up import senses
from ajar.house.errors import AjarError, UsageError
from ajar.house.settings.models import DEFAULT_REPO
from tests.discord_fixtures import *  # noqa: F403
from tests.senses.conftest import parsing_in_process, site  # noqa: F401
from tests.senses.world import rss

TOWNS = [
    {"name": "Paris", "latitude": 48.85, "longitude": 2.35, "country": "France"},
    {"name": "Paris", "latitude": 33.66, "longitude": -95.55, "admin1": "Texas"},
]


@pytest.fixture(autouse=True)
def world(home, guild, site, model_server, monkeypatch, parsing_in_process):  # noqa: F811
    addresses = {key: guild.settings[key] for key in ("api_url", "gateway_url")}
    lines = "".join(f'{key} = "{value}"\n' for key, value in addresses.items())
    home.settings_file.write_text(f"# Mine.\n[discord]\n{lines}")
    model_server.listed = ["small", "large"]
    site.pages = {"/towns": json.dumps({"results": TOWNS}).encode(), "/feed": rss("A", "B")}
    monkeypatch.setattr(senses, "TOWNS_URL", site.url("/towns"))
    monkeypatch.setattr(senses, "FEEDS", {site.url("/feed"): "Daily"})
    return site


def run(*flags, typed=None):
    """With `typed`, it asks and gets those lines. Without, it asks nothing."""
    lines = "".join(f"{line}\n" for line in typed or ())
    done = CliRunner().invoke(init.app, [*flags, *["--yes"] * (typed is None)], input=lines)
    if done.exception:
        raise done.exception
    return done.output


def written(home):
    return tomllib.loads(home.settings_file.read_text())


@pytest.mark.parametrize("way", ["typed", "flags"])
def test_a_house_is_set_up_whole_with_no_id(home, guild, model_server, world, way):
    guild.gateway.content_intent_enabled = False
    bare_url = model_server.url.removesuffix("/v1")
    if way == "typed":
        discord = [guild.token, "", "2", "", "#Shared", "1", "alarms", "1"]
        said = run(typed=[bare_url, "2", *discord, "de", "berlin", "", "Paris", "2", "1"])
        assert "2  large" in said and "2  #letters" in said and "1  operator" in said
    else:
        said = run(
            *("--model", bare_url, "--model-name", "large", "--token", f"Bot {guild.token}"),
            *("--letters", "letters", "--shared", "#shared", "--diary", "general"),
            *("--alarms", "alarms", "--role", "operator", "--language", "de"),
            *("--timezone", "Europe/Berlin", "--place", "Paris, texas"),
            *("--feed", world.url("/feed")),
        )

    assert written(home) == {
        "models": {"default": {"url": model_server.url, "name": "large"}},
        "discord": guild.settings | {"diary_channel_id": guild.general.id},
        "council": {"language": "de", "timezone": "Europe/Berlin"},
        "senses": {"latitude": 33.66, "longitude": -95.55, "headlines": [world.url("/feed")]},
    }
    assert [request["model"] for request in model_server.requests] == ["large"]
    assert home.secret("DISCORD_TOKEN") == guild.token and guild.token not in said
    assert stat.S_IMODE(home.secrets_file.stat().st_mode) == 0o600
    assert f"client_id={guild.bot.id}" in said and "may repeat to any member" in said
    assert guild.gateway.content_intent_enabled
    for channel in (guild.letters, guild.shared, guild.general, guild.alarms):
        assert f"POST /channels/{channel.id}/messages" in guild.rest.requests
        assert not channel.messages


def test_running_it_again_changes_only_what_is_answered(home, guild, model_server, world):
    mine = f"""\
# Mine.
[models.default]
url = "{model_server.url}"  # the attic
name = "small"
context = 8192

[council]
language = "de"  # for Oma

[senses]
headlines = [
    "http://127.0.0.1:9/old",  # slow
]

[discord]
api_url = "{guild.settings["api_url"]}"
guild_id = "{guild.id}"
letter_channel_ids = [{guild.letters.id}]  # two soon
"""
    home.settings_file.write_text("\ufeff" + mine)
    home.secrets_file.write_text(f"# Keys.\ndiscord_token={guild.token}\nOTHER=1")
    run(typed=[])
    run()
    run("--model", model_server.url.removesuffix("v1"), "--model-name", "small")
    assert home.settings_file.read_text() == "\ufeff" + mine
    assert not model_server.requests

    guild.token += "2"
    run("--language", "fr", "--feed", "1", "--token", guild.token, "--letters", "none")
    feed = f'    "{world.url("/feed")}",\n'
    expected = mine.replace('"de"', '"fr"').replace("# slow\n", f"# slow\n{feed}")
    assert home.settings_file.read_text() == expected.partition("letter_channel_ids")[0]
    assert home.secrets_file.read_text() == f"# Keys.\nOTHER=1\nDISCORD_TOKEN='{guild.token}'\n"


@pytest.mark.parametrize(
    "mine",
    [
        'council.name = "Vega"\nrhythm.deep_seconds = 5\n',
        'council = {name = "Vega"}\nmodels = {big = {repo = "a/b"}}\nrhythm.deep_seconds = 5\n',
        '[models.big]\nrepo = "a/b"\n[council]\nname = "Vega"\n[models.c]\nrepo = "a/c"\n'
        "[rhythm]\ndeep_seconds = 5",
    ],
)
def test_every_way_of_writing_toml_keeps_its_meaning(home, mine):
    home.settings_file.write_text(mine)
    run("--language", "de", "--model", "x/y", "--about", 'A "club"\\ [x]')
    now = home.settings()
    assert (now.council.name, now.council.language, now.rhythm.deep_seconds) == ("Vega", "de", 5)
    assert (now.models["default"].repo, now.council.about) == ("x/y", 'A "club"\\ [x]')


def test_with_no_answer_nothing_is_fetched_and_the_default_model_is_named(home, guild, world):
    run(typed=[])
    assert written(home)["models"] == {"default": {"repo": DEFAULT_REPO}}
    assert not (guild.rest.requests or world.requests or home.secrets_file.exists())


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--model", "llama3"], "Give a name such as"),
        (["--model", "/no/such.gguf"], "no file at /no/such.gguf"),
        (["--model-name", "large"], "go with a model on a server"),
        (["--token", "12345"], "not a bot's token"),
        (["--model", "http://127.0.0.1:9", "--key-env", "UNSET"], "UNSET is not set"),
        (["--token", "MTIz.a.b\nc"], "characters that no key has"),
        (["--token", "MTIz.wrong.token"], "does not accept the token"),
        (["--letters", "letters"], "needs the bot's token"),
        (["--language", "Klingon"], "council.language: must be the code"),
        (["--timezone", "Mars"], "no time zone Mars"),
        (["--place", "100, 0"], "senses.latitude"),
        (["--place", "Paris, Peru"], "knows no Paris, Peru"),
        (["--feed", "ftp://x/feed"], "http://"),
    ],
)
def test_a_wrong_answer_is_named_and_not_saved(home, flags, cause):
    run()
    before = home.settings_file.read_text()
    with pytest.raises(UsageError, match=cause):
        run(*flags)
    assert home.settings_file.read_text() == before and not home.secrets_file.exists()


def test_a_model_that_does_not_answer_is_not_saved(home, model_server):
    with pytest.raises(UsageError, match="The choices are: small, large"):
        run("--model", model_server.url, "--model-name", "huge")
    model_server.canned.append((400, '{"error": {"message": "no chat template"}}'))
    with pytest.raises(AjarError, match="no chat template"):
        run("--model", model_server.url, "--model-name", "large")
    assert "models" not in written(home)


def test_a_key_is_asked_for_and_another_server_does_not_get_it(home, model_server, world):
    model_server.key = "it's #1"
    run("--prices", "3 15", typed=[model_server.url, "it's #1", "small"])
    model = home.settings().models["default"]
    assert (home.secret(model.key_env), model.prices) == ("it's #1", (3, 15))

    world.pages["/v1/models"] = b'{"data": [{"id": "a"}, {"id": "b"}]}'
    with pytest.raises(UsageError, match="--model-name"):
        run("--model", world.url("/v1"))
    assert [request.headers["Authorization"] for request in world.requests] == [None]
    run("--model", DEFAULT_REPO)
    assert written(home)["models"] == {"default": {"repo": DEFAULT_REPO}}


def test_anthropic_is_listed_tried_and_priced(home, world, monkeypatch):
    monkeypatch.setattr("ajar.house.settings.models.ANTHROPIC_URL", world.url(""))
    asked = []

    def answer(request):
        asked.append(json.loads(request.rfile.read(int(request.headers["Content-Length"]))))
        said = {"content": [{"type": "text", "text": "Hello."}], "stop_reason": "end_turn"}
        usage = {"input_tokens": 9, "output_tokens": 2}
        body = said | {"type": "message", "model": asked[-1]["model"], "usage": usage}
        request.answer(200, json.dumps(body).encode(), Content_Type="application/json")

    handler = world.server.RequestHandlerClass
    handler.do_POST = handler.do_GET
    world.pages |= {"/v1/models": b'{"data": [{"id": "a"}, {"id": "b"}]}', "/v1/messages": answer}
    monkeypatch.setenv("ANTHROPIC_API_KEY", "sk-1")
    with pytest.raises(UsageError, match="two prices"):
        run("--model", "anthropic", "--model-name", "b")
    assert "Hello." in run(typed=["Anthropic", "2", "$3, $15"])
    assert [one["model"] for one in asked] == ["b"]
    chosen = {"api": "anthropic", "name": "b", "input_price": 3, "output_price": 15}
    assert written(home)["models"] == {"default": chosen}


def test_a_small_machine_is_sent_to_a_server(home, model_server, monkeypatch):
    monkeypatch.setattr("ajar.learner.memory.total", lambda: 1.9 * 2**30)
    with pytest.raises(AjarError, match=r"1\.9 GB.*server's URL"):
        run()
    assert "ajar init" in str(CliRunner().invoke(fetch.app).exception)
    run("--model", model_server.url, "--model-name", "small")
    assert CliRunner().invoke(fetch.app).exit_code == 0


def test_each_thing_that_the_bot_cannot_do_is_named_and_the_rest_is_saved(home, guild, world):
    guild.letters.denied, guild.shared.denied = {"send_messages"}, {"read_message_history"}
    guild.owner.accepts_dms = guild.gateway.content_intent_enabled = False
    guild.fail("PATCH /applications/@me", 403)
    world.pages["/page"] = b"<html>Hello</html>"
    with pytest.raises(AjarError) as failure:
        run(
            *("--token", guild.token, "--letters", "letters", "--shared", "shared"),
            *("--feed", world.url("/page"), "--feed", "daily"),
        )
    for cause in (
        "In #letters, give the bot Send Messages",
        "In #shared, give the bot Read Message History",
        "Alarms cannot reach you",
        "Turn on Message Content Intent",
        "/page was left out",
    ):
        assert cause in str(failure.value)
    assert not guild.shared.messages
    assert home.settings().discord.shared_channel_id == guild.shared.id
    assert home.settings().senses["headlines"] == [world.url("/feed")]


def test_the_token_outlives_an_outage_and_a_missing_invite(home, guild):
    guild.fail("GET /users/@me", 503)
    with pytest.raises(AjarError, match="Discord could not be asked"):
        run("--token", guild.token, "--language", "de")
    assert (home.secret("DISCORD_TOKEN"), home.settings().council.language) == (guild.token, "de")
    guild.servers.clear()
    with pytest.raises(AjarError, match="in no server yet"):
        run()


def test_a_move_to_another_server_drops_the_old_ones_channels(home, guild):
    run("--token", guild.token, "--letters", "letters", "--role", "operator")
    elsewhere = guild.another_server()
    with pytest.raises(UsageError, match="More than one server"):
        run("--server", "The server")
    run("--server", "2", "--shared", "elsewhere")
    now = home.settings().discord
    assert (now.guild_id, now.shared_channel_id) == (elsewhere.guild_id, elsewhere.id)
    assert not (now.letter_channel_ids or now.operator_role_id)


def test_at_a_terminal_it_waits_for_the_invite_and_asks_a_wrong_answer_again(ajar, home, guild):
    guild.servers.clear()
    pid, terminal = pty.fork()
    if pid == 0:
        os.execv(ajar.command[0], [*ajar.command, "init"])
    seen = b""

    def answer(question, line):
        nonlocal seen
        start = len(seen)
        while question not in seen[start:] or not seen.endswith(b"]: "):
            seen += os.read(terminal, 4096)
        os.write(terminal, f"{line}\n".encode())

    answer(b"Model", "")
    answer(b"Token", guild.token)
    answer(b"press Enter", "")
    guild.servers.append(guild.id)
    while b"Server [" not in seen:
        answer(b"]: ", "")
    answer(b"Letters", "leters")
    answer(b"There is no channel leters", "letters")
    answer(b"Open letters", "\x03")
    os.waitpid(pid, 0)
    os.close(terminal)
    assert guild.token.encode() not in seen
    assert home.settings().discord.letter_channel_ids == (guild.letters.id,)
