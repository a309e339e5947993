"""`ajar fetch`."""

from typing import Annotated

import typer

from ajar.commands.common import chosen_home
from ajar.features import checked_settings, models_needed
from ajar.house.errors import AjarError
from ajar.house.settings.models import DEFAULT_REPO

app = typer.Typer()

LEAST_GIGABYTES = 3.5
"""What a 4 GB machine reports. Every smaller model that was tried fails the dial's probe."""


def too_little_memory() -> str | None:
    """Says so if the default model cannot run here."""
    from ajar.learner import memory

    if (gigabytes := memory.total() / 2**30) >= LEAST_GIGABYTES:
        return None
    return f"This machine has {gigabytes:.1f} GB of memory, and {DEFAULT_REPO} needs 4 GB."


@app.command()
def fetch(
    no_convert: Annotated[
        bool, typer.Option("--no-convert", help="Leave converting to the next start.")
    ] = False,
) -> None:
    """Download the house's models now. `run` does so too, if they are missing."""
    from ajar.engines import fetching

    settings = checked_settings(chosen_home())
    for name in sorted(models_needed(settings)):
        model = settings.models[name]
        if model.repo == DEFAULT_REPO and (lack := too_little_memory()):
            raise AjarError(f"{lack} Choose a model on a server with `ajar init` or `make init`.")
        if model.repo and (file := fetching.fetch(model, convert=not no_convert)).exists():
            print(f"{model.repo} is in {file}.")
