"""`ajar init`: a guided set-up."""

from typing import Annotated, Any

import typer

from ajar.commands.common import chosen_home
from ajar.features import checked_settings
from ajar.house.errors import AjarError

app = typer.Typer()

One = str | None
Many = list[str] | None


def _flag(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text)


@app.command()
def init(
    yes: Annotated[
        bool, typer.Option("--yes", help="Ask nothing: keep what no flag sets.")
    ] = False,
    model: Annotated[
        One, _flag("SOURCE", "A name on Hugging Face, a GGUF file, a server's URL, or anthropic.")
    ] = None,
    model_name: Annotated[One, _flag("NAME", "Which of the server's models.")] = None,
    key_env: Annotated[One, _flag("NAME", "The variable that holds the server's key.")] = None,
    prices: Annotated[One, _flag('"IN OUT"', "Dollars for a million tokens.")] = None,
    token: Annotated[
        One, _flag("TEXT", "The bot's token, to be saved. Else DISCORD_TOKEN.")
    ] = None,
    server: Annotated[One, _flag("NAME", "The Discord server, if the bot is in several.")] = None,
    letters: Annotated[Many, _flag("CHANNEL", "A letter channel. Repeat it for more.")] = None,
    open_letters: Annotated[Many, _flag("CHANNEL", "A channel for open letters.")] = None,
    shared: Annotated[One, _flag("CHANNEL", "The room in which Sage posts.")] = None,
    diary: Annotated[One, _flag("CHANNEL", "Where her diary is posted.")] = None,
    alarms: Annotated[One, _flag("CHANNEL", "Where alarms go.")] = None,
    role: Annotated[One, _flag("NAME", "The operators' role.")] = None,
    language: Annotated[One, _flag("CODE", "What she thinks in, such as de.")] = None,
    timezone: Annotated[One, _flag("ZONE", "Her clock, such as Europe/Berlin.")] = None,
    about: Annotated[One, _flag("TEXT", "What she is told of where she lives.")] = None,
    place: Annotated[One, _flag("PLACE", 'A town, or "LATITUDE, LONGITUDE".')] = None,
    feed: Annotated[Many, _flag("URL", "A feed to add. Repeat it for more.")] = None,
) -> None:
    """Set a house up, or change it: the model, Discord, her language and clock, her senses.

    A flag answers its question. Channels and roles go by name, and `none` clears a setting.
    """
    from ajar.commands.setting_up import character, discord, senses
    from ajar.commands.setting_up import model as models
    from ajar.commands.setting_up.dialogue import Dialogue

    home, talk = chosen_home(), Dialogue(asks=not yes)
    before = checked_settings(home)
    talk.say(f"This sets up {home.folder}. Enter keeps what is in [brackets], and none clears it.")
    models.choose(home, talk, models.Flags(model, model_name, key_env, prices))
    places = (_joined(letters), _joined(open_letters), shared, diary, alarms, role)
    by_key = dict(zip([*discord.CHANNELS, discord.ROLE], places, strict=True))
    channels = discord.choose(home, talk, discord.Flags(token, server, by_key))
    character.choose(home, talk, {"language": language, "timezone": timezone, "about": about})
    senses.choose(home, talk, place, _joined(feed))

    print(f"\nThe settings are in {home.settings_file}.")
    try:
        if channels is not None:
            discord.check(home, talk, channels)
    except AjarError as error:
        talk.problems.append(str(error))
    if talk.problems:
        raise AjarError("\n".join([*talk.problems, "The rest is saved. Run this again to check."]))
    if home.database_file.exists() and home.settings() != before:
        print("A running house takes them at its next start.")
    print("Start the house with `ajar run`, or in a clone with `make run`.")


def _joined(flags: Many) -> One:
    return " ".join(flags) if flags else None
