"""`ajar init`: a guided set-up."""

import sys
from typing import Annotated

import typer

from ajar.commands.common import chosen_home
from ajar.house.errors import AjarError, UsageError
from ajar.house.home import Home
from ajar.house.settings.models import DEFAULT_REPO

app = typer.Typer()

LEAST_GIGABYTES = 3.5
"""What a 4 GB machine reports. Every smaller model that was tried fails the dial's probe."""
_SERVER = "http://attic.local:8080/v1"


@app.command()
def init(
    yes: Annotated[bool, typer.Option("--yes", help="Ask nothing; take each default.")] = False,
) -> None:
    """Set a house up: a model or a server, a Discord token, the invite link."""
    home = chosen_home()
    asking = not yes
    if home.settings_file.exists():
        print(f"{home.settings_file} is kept as it is.")
    else:
        _choose_model(home, asking)
    token = home.secret("DISCORD_TOKEN") or (_ask_for_token(home) if asking else None)
    if token:
        from ajar.bot.invite import invite_link

        print(f"Add the bot to your server with this link:\n{invite_link(token)}")
    else:
        print("With no token, the terminal is the door. Run `ajar init` again to add one.")
    print("Start the house with `ajar run`.")


def _choose_model(home: Home, asking: bool) -> None:
    import psutil
    import tomli_w

    from ajar.house.settings.models import ModelSettings

    memory = psutil.virtual_memory().total / 2**30
    if memory >= LEAST_GIGABYTES:
        print(f"This machine has {memory:.1f} GB of memory, which is enough for {DEFAULT_REPO}.")
        question, source = "Model, as owner/name on Hugging Face or a server's URL", DEFAULT_REPO
    else:
        print(f"This machine has {memory:.1f} GB of memory, and {DEFAULT_REPO} needs 4 GB.")
        print("Smaller models cannot work her dial, so she needs a model on a server.")
        question, source = f"The server's URL, such as {_SERVER}", ""
    source = _answer(question, source) if asking else source
    if not source:
        raise AjarError("No model is set. Start a server (docs/models.md), then run `ajar init`.")
    model = {"url" if "://" in source else "repo": source}
    try:
        local = ModelSettings.model_validate(model).local
    except ValueError:
        raise UsageError(
            f"Give a name such as {DEFAULT_REPO} or a URL such as {_SERVER}."
        ) from None
    if not local and (name := _answer("The server's name for the model (empty for none)", "")):
        model["name"] = name
    home.settings_file.write_text(tomli_w.dumps({"models": {"default": model}}), "utf-8")
    print(f"Wrote {home.settings_file}.")
    if local and source != DEFAULT_REPO:
        print("She makes no lasting move on this model until it has passed `ajar probe dial`.")


def _ask_for_token(home: Home) -> str | None:
    from ajar.bot.invite import bare, invite_link

    print("For Discord, make an application at https://discord.com/developers/applications,")
    print("choose Bot, then Reset Token.")
    token = bare(_answer("Token (empty for none)", "", secret=True))
    if token:
        invite_link(token)  # refuses what is no token, before it is saved
        home.secrets_file.touch(0o600)
        home.secrets_file.chmod(0o600)
        with home.secrets_file.open("a", encoding="utf-8") as stream:
            stream.write(f"\nDISCORD_TOKEN={token}\n")
        print(f"Saved it in {home.secrets_file}, which only you can read.")
    return token or None


def _answer(question: str, default: str, *, secret: bool = False) -> str:
    """Without a terminal it reads a line, and the end of the input takes the default."""
    if sys.stdin.isatty():
        said = typer.prompt(question, default, hide_input=secret, show_default=not secret)
        return str(said).strip()
    return sys.stdin.readline().strip() or default
