"""`ajar probe`: measures the harness."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from ajar.commands import probe_wake
from ajar.commands.common import Json, command, home_of, print_json, print_table
from ajar.features import checked_settings
from ajar.house.audit.outcomes import name_of

app = typer.Typer(name="probe", help="Measure the harness on a model.", no_args_is_help=True)
app.command()(probe_wake.wake)
app.command()(probe_wake.sweep)


@command(app)
async def dial(
    context: typer.Context,
    cases: Annotated[Path, typer.Option(help='JSON Lines of {"wish", "channel"}, and "verb".')],
    as_json: Json = False,
) -> None:
    """Count how often the dial follows a wish, in a scratch house."""
    from rich.console import Console
    from rich.progress import Progress

    from ajar.probes import dial, scratch_house

    home = home_of(context)
    settings, wishes = checked_settings(home), dial.read_cases(cases, list(scratch_house.TASTES))
    results = []
    async with scratch_house.scratch_nova(home, settings) as nova:
        console = Console(stderr=True)
        with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
            task = bar.add_task("Wishes", total=len(wishes))
            async for result in dial.probe(nova, wishes):
                results.append(result)
                bar.advance(task)
    asked = Counter(r.case.kind for r in results if r.case.kind)
    followed = Counter(r.case.kind for r in results if r.followed)
    missed = [
        r.case.model_dump() | {"move": str(r.move or name_of(r.outcome))}
        for r in results
        if not r.followed
    ]
    unwished = sum(r.unwished for r in results)
    if as_json:
        kinds = {kind: {"cases": n, "followed": followed[kind]} for kind, n in asked.items()}
        counts = {"cases": len(results), "followed": followed.total(), "unwished": unwished}
        print_json(counts | {"kinds": kinds, "missed": missed})
        return
    if missed:
        columns = ("wish", "verb", "channel", "move")
        print_table(("Missed", "Verb", "Channel", "Got"), ([m[c] for c in columns] for m in missed))
    for kind, n in asked.items():
        print(f"{kind}: {followed[kind]} of {n}")
    print(f"The dial followed {followed.total()} of {len(results)} wishes.")
    print(f"Lasting moves that no label names: {unwished}.")
