"""`ajar service install` and `ajar service uninstall`."""

import os
import shlex
import sys
from typing import Annotated

import typer

from ajar.commands.common import chosen_home
from ajar.features import checked_settings
from ajar.upkeep import service

app = typer.Typer(name="service", help="Keep the house running across reboots.")


@app.command()
def install(
    only_print: Annotated[
        bool, typer.Option("--print", help="Print the service's file, and change nothing.")
    ] = False,
) -> None:
    """Install, enable and start a systemd user unit, or on macOS a launchd agent."""
    home = chosen_home()
    keys = {name for model in checked_settings(home).models.values() if (name := model.key_name)}
    for name in sorted(keys | {"DISCORD_TOKEN"}):
        if os.environ.get(name):
            print(
                f"The service will not get {name} from this shell. "
                f"See that it is in {home.secrets_file}.",
                file=sys.stderr,
            )
    unit = service.service_of(home)
    if only_print:
        print(unit.text.decode(), end="")
        return
    if service.install(unit):
        print(f"{unit.file} is installed, and the house is starting.")
    else:
        print(f"{unit.file} is written, but not started: {unit.reachable[0]} gets no answer here.")
        print("Log in as this user, and run:")
        print("\n".join(f"  {shlex.join(step)}" for step in unit.start))
    print(f"To follow its log: {shlex.join(unit.logs)}")


@app.command()
def uninstall() -> None:
    """Stop the service and remove it. The house's folder stays."""
    unit = service.service_of(chosen_home())
    service.uninstall(unit)
    print(f"{unit.file} is removed.")
