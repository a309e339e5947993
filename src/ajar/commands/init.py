"""`ajar init`: a guided set-up."""

import sys
from typing import Annotated

import typer

from ajar.commands.common import home_of
from ajar.house.errors import UsageError
from ajar.house.home import Home
from ajar.house.settings.models import DEFAULT_REPO

app = typer.Typer()

# The memory that each wants the machine to have, in GB.
_MODELS = {
    DEFAULT_REPO: 5.5,
    "HuggingFaceTB/SmolLM2-1.7B-Instruct": 3.5,
    "HuggingFaceTB/SmolLM2-360M-Instruct": 0.0,
}


@app.command()
def init(
    context: typer.Context,
    yes: Annotated[bool, typer.Option("--yes", help="Ask nothing; take each default.")] = False,
) -> None:
    """Set a house up: a model that fits this machine, a Discord token, the invite link."""
    home = home_of(context)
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


def model_for(gigabytes: float) -> str:
    return next(repo for repo, wanted in _MODELS.items() if gigabytes >= wanted)


def _choose_model(home: Home, asking: bool) -> None:
    import psutil
    import tomli_w

    from ajar.house.settings.models import ModelSettings

    memory = psutil.virtual_memory().total / 2**30
    repo = model_for(memory)
    print(f"This machine has {memory:.0f} GB of memory, which suits {repo}.")
    if asking:
        repo = _answer("Model, as owner/name on Hugging Face", repo)
    try:
        ModelSettings(repo=repo)
    except ValueError:
        raise UsageError(f"{repo} is not a name such as {DEFAULT_REPO}.") from None
    home.settings_file.write_text(tomli_w.dumps({"models": {"default": {"repo": repo}}}), "utf-8")
    print(f"Wrote {home.settings_file}.")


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
