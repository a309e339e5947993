"""`ajar status`, `why`, `trace` and `paths`: ways to look into a house."""

from dataclasses import asdict
from functools import partial
from typing import Annotated

import typer

from ajar.commands.common import Json, command, opened, print_json, print_table, print_text
from ajar.council.status import gather
from ajar.house.audit import why as explaining
from ajar.house.audit.calls import Occasion
from ajar.house.audit.trace import trace as trace_phrase
from ajar.house.errors import UsageError
from ajar.house.prompts.write_paths import WritePath

app = typer.Typer()


@command(app)
async def status(as_json: Json = False) -> None:
    """Show her seed, last turn and cycle, mail, mutes, adapter and alarms."""
    from ajar.upkeep.service import is_running

    async with opened() as (home, settings, db), db.read() as tx:
        now = await gather(tx, settings)
    if as_json:
        print_json(asdict(now))
    else:
        print_text(f"House: {home.folder}, {'running' if is_running(home) else 'not running'}")
        print_text("\n".join(now.lines()))


@command(app)
async def why(
    turn: Annotated[int | None, typer.Argument(help="The number of the turn.")] = None,
    letter: Annotated[
        int | None, typer.Option(help="The turn that read this letter.", metavar="ID")
    ] = None,
    cycle: Annotated[bool, typer.Option("--cycle", help="The number is a deep cycle's.")] = False,
    wake: Annotated[bool, typer.Option("--wake", help="The number is a wake's.")] = False,
    as_json: Json = False,
) -> None:
    """Show a turn's exact prompts, raw output, outcome and second look."""
    if cycle and wake:
        raise UsageError("Give --cycle or --wake, not both.")
    if turn is not None and letter is None:
        occasion = Occasion("cycle" if cycle else "wake" if wake else "turn", turn)
        explain = partial(explaining.why, occasion=occasion)
    elif letter is not None and turn is None and not (cycle or wake):
        explain = partial(explaining.of_letter, letter=letter)
    else:
        raise UsageError("Give a number, as in `ajar why 12`, or only `--letter ID`.")
    async with opened() as (_, _, db), db.read() as tx:
        known = await explain(tx)
    if as_json:
        print_json(known.as_json())
    else:
        print_text(str(known))


@command(app)
async def trace(
    phrase: Annotated[str, typer.Argument(help="Whole words, in their order.")],
    as_json: Json = False,
) -> None:
    """Find where a phrase first entered, and who wrote it."""
    async with opened() as (_, _, db), db.read() as tx:
        sightings = await trace_phrase(tx, phrase)
    if as_json:
        print_json([asdict(sighting) for sighting in sightings])
    else:
        lines = [f"{'Then' if n else 'First'}, {seen}" for n, seen in enumerate(sightings)]
        print_text("\n".join(lines) or "No prompt and no output has held that phrase.")


@app.command()
def paths(as_json: Json = False) -> None:
    """List every path by which anything reaches her."""
    rows = [(path.label, path.verdict, path.carries) for path in WritePath]
    if as_json:
        print_json([dict(zip(("name", "verdict", "carries"), row, strict=True)) for row in rows])
    else:
        print_table(("Path", "Verdict", "What it carries"), rows)
