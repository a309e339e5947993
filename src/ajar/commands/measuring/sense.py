"""`ajar sense`: what a sense would give her now."""

import asyncio
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ajar.commands.common import Json, chosen_home, print_json, print_table, print_text
from ajar.house.clock import iso
from ajar.house.errors import AjarError, UsageError
from ajar.house.text import counted
from ajar.senses import catalog
from ajar.senses.library import index
from ajar.senses.library.shelf import Shelf
from ajar.senses.powerline import CAPTURE_RATE, RADIO

if TYPE_CHECKING:
    from ajar.senses.feed import Feed
    from ajar.senses.powerline.reading import Reading

app = typer.Typer(name="sense", help="Take one reading from a sense.", no_args_is_help=True)


@app.command()
def powerline(
    file: Annotated[
        str | None,
        typer.Argument(help=f"A WAV file, a .cu8 capture or {RADIO}. By default, the house's."),
    ] = None,
    rate: Annotated[
        float | None,
        typer.Option(
            metavar="HZ",
            min=200,
            max=20_000_000,
            help=f"Samples a second in a .cu8 capture. {CAPTURE_RATE} if left out.",
        ),
    ] = None,
    plot: Annotated[
        Path | None,
        typer.Option(metavar="PNG", help="Draw the spectrum and the frequency over time."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Measure the mains hum: its frequency, its strength and its harmonics."""
    from ajar.senses.powerline.channel import from_radio
    from ajar.senses.powerline.listening import to_recording
    from ajar.senses.powerline.reading import in_full

    if plot and plot.suffix.lower() != ".png":
        raise UsageError(f"--plot names the picture to write, and {plot} does not end in .png.")
    if file and file != RADIO:
        reading = to_recording(Path(file), rate or CAPTURE_RATE, plot)
    else:
        home = chosen_home()
        settings = catalog.settings_of(home.settings())
        source = file or settings.powerline
        if source is None:
            raise UsageError(f"Name a recording or {RADIO}, or set powerline under [senses].")
        if source == RADIO:
            reading = asyncio.run(from_radio(settings, plot))
        else:
            reading = to_recording(home.resolve(source), rate or settings.powerline_rate, plot)
    if as_json:
        print_json(_reading_json(reading))
    else:
        print_text(in_full(reading))


@app.command()
def headlines(
    file_or_url: Annotated[str, typer.Argument(help="An RSS or Atom feed.")],
    as_json: Json = False,
) -> None:
    """Show a feed's headlines as she would get them."""
    found = asyncio.run(_feed(file_or_url)).headlines
    if as_json:
        print_json([{"title": h.title, "link": h.link, "at": h.at and iso(h.at)} for h in found])
    elif found:
        print_table(("Title", "Link"), ((h.title or "(no title)", h.link) for h in found))
    else:
        print_text("The feed has no headlines.")


@app.command()
def library(
    wish: Annotated[str | None, typer.Argument(help="Show the passages that bear on this.")] = None,
    as_json: Json = False,
) -> None:
    """Read the library's new files. List the books, and the files left out, with the reason."""
    rows = asyncio.run(_library(wish))
    if as_json:
        print_json(rows)
    elif not rows:
        print_text("No passage bears on that." if wish else f"Put books in {_shelf().folder}.")
    elif wish:
        print_text("\n\n".join(f"{row['book']} ({row['file']}):\n{row['text']}" for row in rows))
    else:
        told = ((row["file"], row["book"] or f"Left out. {row['problem']}") for row in rows)
        print_table(("File", "Book"), told)


def _shelf() -> Shelf:
    return Shelf(chosen_home())


async def _library(wish: str | None) -> list[dict[str, str | None]]:
    from ajar.engines import encoder
    from ajar.senses.library.search import search

    if (shelf := _shelf()).is_bare():
        return []
    while await shelf.read_some():
        if waiting := await shelf.waiting():
            typer.echo(f"{counted(len(waiting), 'file')} still to be read.", err=True)
    if wish:
        found = await search(shelf, wish, encoder.encode)
        return [{"file": one.book.path, "book": str(one.book), "text": one.text} for one in found]
    books, problems = await shelf.ask(index.books), await shelf.ask(index.left_out)
    rows = [*((b.path, str(b), None) for b in books), *((f, None, p) for f, p in problems.items())]
    return [dict(zip(("file", "book", "problem"), row, strict=True)) for row in rows]


async def _feed(file_or_url: str) -> "Feed":
    from ajar.senses import web
    from ajar.senses.headlines import feed_in, parsed

    try:
        if file_or_url.lower().startswith(("http://", "https://")):
            return await feed_in(await web.get(file_or_url, {}), time.time())
        body = _start_of(Path(file_or_url), web.MOST_BYTES + 1)
        web.require_size(len(body))
        return await parsed(body)
    except AjarError as error:
        raise AjarError(f"{file_or_url}: {error}") from None


def _start_of(file: Path, size: int) -> bytes:
    try:
        with file.open("rb") as stream:
            return stream.read(size)
    except OSError as error:
        raise AjarError(f"{error.strerror}.") from None


def _reading_json(reading: "Reading") -> dict[str, object]:
    from ajar.senses.powerline.reading import Hum

    no_hum: dict[str, object] = {**dict.fromkeys(Hum.model_fields), "harmonics": []}
    measured = reading.hum.model_dump() if reading.hum else no_hum
    return {"hum": reading.hum is not None, "seconds": reading.seconds, **measured}
