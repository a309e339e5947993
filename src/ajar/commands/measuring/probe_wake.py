"""`ajar probe wake` and `ajar probe sweep`: the natural wake against the forced-tool control."""

import asyncio
from dataclasses import asdict
from typing import Annotated

import typer

from ajar.commands.common import Json, opened, print_json, print_table, print_text
from ajar.house.errors import AjarError

Repeats = Annotated[
    int, typer.Option(min=1, max=100, help="Fresh wakes for each of 3 probes, in each shape.")
]


def wake(
    model: Annotated[
        str | None, typer.Option(help="A model in ajar.toml, or a repository. Sage's by default.")
    ] = None,
    repeats: Repeats = 4,
    as_json: Json = False,
) -> None:
    """Count tool calls in fresh wakes on one model, in the natural shape and the forced one."""
    asyncio.run(_run([model] if model else [], repeats, as_json, every=False))


def sweep(
    models: Annotated[
        list[str] | None,
        typer.Argument(help="Models or repositories. All in ajar.toml by default."),
    ] = None,
    repeats: Repeats = 4,
    as_json: Json = False,
) -> None:
    """Run the wake probes over several models, one after another."""
    asyncio.run(_run(models or [], repeats, as_json, every=True))


async def _run(names: list[str], repeats: int, as_json: bool, *, every: bool) -> None:
    from ajar.probes import wake_runs

    async with opened() as (home, settings, db):
        sage = settings.residents.get("sage")
        names = names or (list(settings.models) if every else [(sage and sage.model) or "default"])
        found = await wake_runs.sweep(home, settings, db, names, repeats)
    if as_json:
        tallies = list(map(asdict, found.tallies))
        print_json({"hash": found.hash, "results": tallies, "errors": found.errors})
    else:
        print_table(
            ("Model", "Shape", "Errors", "Any tool", "Wanted tool", "Final text"),
            (
                (t.model, t.shape, t.errors, t.any_tool, t.wanted_tool, t.final_text)
                for t in found.tallies
            ),
        )
        lines = [f"Error on {error}" for error in found.errors]
        lines += [
            f"The server of {t.model} refused or ignored tool_choice in {t.unforced} of {t.wakes} "
            "forced wakes. In those the reply was a tool, but no call was forced."
            for t in found.tallies
            if t.unforced
        ]
        lines += [f"Intervals are Wilson's, at 95%. The probe is written down in {found.file}."]
        print_text("\n" + "\n".join(lines))
    if all(tally.errors == tally.wakes for tally in found.tallies):
        raise AjarError(f"Every wake failed, so nothing was measured. {found.errors[0]}")
