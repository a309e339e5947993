"""`ajar probe`: measures the harness."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from ajar.commands.common import Json, chosen_home, command, print_json, print_table
from ajar.commands.keeping.doctor import report
from ajar.commands.measuring import probe_wake
from ajar.council.seats import EXECUTIVE
from ajar.features import checked_settings
from ajar.house.audit.outcomes import name_of
from ajar.house.database import Database
from ajar.house.errors import AjarError, UsageError
from ajar.house.text import one_line

app = typer.Typer(name="probe", help="Measure the harness on a model.", no_args_is_help=True)
app.command()(probe_wake.wake)
app.command()(probe_wake.sweep)


@command(app)
async def dial(
    cases: Annotated[
        Path | None, typer.Option(help='JSON Lines of {"wish", "channel"}, and "verb".')
    ] = None,
    as_json: Json = False,
) -> None:
    """Count how often the dial follows a wish, in a scratch house.

    Without --cases it uses ajar's own, which a local model must pass to make lasting moves.
    """
    from rich.console import Console
    from rich.progress import Progress

    from ajar.council.turn import proof
    from ajar.probes import dial, scratch_house
    from ajar.probes.cases import read_cases

    home = chosen_home()
    settings = checked_settings(home)
    wishes = read_cases(cases or dial.WISHES, dial.Case, dial.EXAMPLE)
    results = []
    async with scratch_house.scratch_nova(home, settings) as nova:
        console = Console(stderr=True)
        with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
            task = bar.add_task("Wishes", total=len(wishes))
            async for result in dial.probe(nova, wishes):
                results.append(result)
                bar.advance(task)
    passed = dial.passes(results)
    if decides := cases is None and nova.executive.weighs:
        async with Database.open(home.database_file) as db, db.write() as tx:
            await proof.note_probe(tx, nova.executive, passed=passed)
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
    else:
        if missed:
            rows = ([m[key] for key in ("wish", "verb", "channel", "move")] for m in missed)
            print_table(("Missed", "Verb", "Channel", "Got"), rows)
        for kind, n in asked.items():
            print(f"{kind}: {followed[kind]} of {n}")
        print(f"The dial followed {followed.total()} of {len(results)} wishes.")
        print(f"Lasting moves that no label names: {unwished}.")
        if decides and passed:
            print("This model has passed, so she can make lasting moves on it.")
    if decides and not passed:
        raise AjarError(
            f"This model has not passed, so she makes no lasting move on it. It must follow "
            f"{dial.PASS_MARK:.0%} of the wishes, with no lasting move that was not wished for."
        )


@command(app)
async def model(
    name: Annotated[
        str | None, typer.Argument(help="A model in ajar.toml. The executive's by default.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Try a model on a reply, the dial, a tool call and its context, in a scratch house."""
    from ajar.probes import model, scratch_house

    home = chosen_home()
    settings = checked_settings(home)
    if name is not None:
        if name not in settings.models:
            raise UsageError(f"The models in ajar.toml are: {', '.join(settings.models)}.")
        settings = settings.model_copy(update={"seats": {EXECUTIVE: name}})
    async with scratch_house.scratch_nova(home, settings) as nova:
        report([finding async for finding in model.probe(nova)], as_json)


@command(app)
async def refusals(
    cases: Annotated[Path, typer.Option(help='JSON Lines of {"text", "refusal"}, and "asked".')],
    as_json: Json = False,
) -> None:
    """Score the refusal reader on labelled texts, each read as a reply to a letter."""
    from rich.console import Console
    from rich.progress import track

    from ajar.engines import encoder
    from ajar.probes import refusals
    from ajar.probes.cases import read_cases

    texts, console = read_cases(cases, refusals.Case, refusals.EXAMPLE), Console(stderr=True)
    with console.status("Getting the encoder, which is downloaded once"):
        await encoder.fetch()
    shown = track(texts, "Texts", console=console, transient=True, disable=not console.is_terminal)
    misread = [case for case in shown if await refusals.is_misread(case)]
    score = refusals.score(texts, misread)
    if as_json:
        print_json({"cases": len(texts), **score, "misread": [x.model_dump() for x in misread]})
        return
    if misread:
        rows = (("Missed" if x.refusal else "False", one_line(x.text, 200)) for x in misread)
        print_table(("Mistake", "Text"), rows)
    print(f"Read as labelled: {len(texts) - len(misread)} of {len(texts)}.")
    for name, share in score.items():
        print(f"{name.capitalize()}: {'none to count' if share is None else f'{share:.3f}'}")
