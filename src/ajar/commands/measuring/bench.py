"""`ajar bench`."""

from dataclasses import asdict
from typing import Annotated

import typer

from ajar.commands.common import Json, chosen_home, command, print_json, print_table, print_text
from ajar.features import checked_settings

app = typer.Typer()


@command(app)
async def bench(
    peer_url: Annotated[
        str | None, typer.Option(help="A llama-server that runs the same model file.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Time a deep cycle's work on our engine and on the baselines."""
    from ajar.probes.bench import bench

    home = chosen_home()
    took = await bench(home, checked_settings(home), peer_url)
    if as_json:
        print_json(asdict(took))
        return
    print_text(
        f"{took.model} on {took.threads} threads: {took.prompt_tokens:,} prompt tokens and "
        f"{took.output_tokens:,} new ones, {took.distinct_tokens:,} of them distinct."
    )
    ways = {
        "ajar": took.ajar_seconds,
        "Llama, one seat after another": took.sequential_seconds,
        "llama-server": took.peer_seconds,
        "The compute roof": took.roof_seconds,
    }
    print_table(
        ("Way", "Seconds", "Against ajar"),
        ((way, f"{s:.1f}", f"{s / took.ajar_seconds:.2f}×") for way, s in ways.items() if s),
    )
    print(f"ajar's peak memory: {took.peak_megabytes:,} MB")
