"""One bake, from her corpus to an adapter on the doorstep. Nothing here seats it."""

import asyncio
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import filelock

from ajar.house.database import Database
from ajar.house.errors import AjarError
from ajar.house.home import Home
from ajar.house.settings.learner import FEWEST_ROWS
from ajar.learner import adapters, lora_file, memory, process
from ajar.learner.adapters import Baked
from ajar.learner.card import Card
from ajar.learner.corpus import Corpus
from ajar.learner.order import Done, Order, Progress, Stopped
from ajar.learner.source import Source


class NotNow(AjarError):
    """It may well work later."""


@dataclass(frozen=True)
class Recipe:
    source: Source
    learning_rate: float
    temperature: float
    priority: process.Priority
    rotary: lora_file.RotaryOrder


def require_enough(corpus: Corpus) -> None:
    if len(corpus.rows) < FEWEST_ROWS:
        left_out = "; ".join(f"{why}: {count:,}" for why, count in corpus.left_out.items())
        raise NotNow(
            f"The corpus is too small: a bake needs {FEWEST_ROWS} different things that she said, "
            f"and it has {len(corpus.rows)}. Let the house run longer. "
            f"Calls left out: {left_out or 'none'}."
        )


async def bake(
    home: Home, db: Database, corpus: Corpus, recipe: Recipe, show: Callable[[Progress], None]
) -> Baked:
    with _bench(home) as bench:
        try:
            result = _short_of_memory(recipe.source) or await process.run(
                _order(corpus, recipe, bench), recipe.priority, show
            )
            if isinstance(result, Done):
                sha256 = await asyncio.to_thread(_put_on_doorstep, home, bench, recipe, result)
                return await _announce(home, db, corpus, result, sha256)
        except OSError as error:
            result = Stopped(event="failed", cause=str(error))
    async with db.write() as tx:
        await adapters.set_back(tx, result.event, result.cause)
    if result.event == "put off":
        raise NotNow(f"The bake is put off: {result.cause}.")
    raise AjarError(f"The bake failed: {result.cause}. The doorstep is as it was.")


@contextmanager
def _bench(home: Home) -> Iterator[Path]:
    """An empty folder for unfinished files, beside the doorstep's. One bake has it at a time."""
    lock = filelock.FileLock(home.folder / "bake.lock", blocking=False)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise NotNow(f"A bake is already running in {home.folder}.") from None
    bench = home.folder / "baking"
    try:
        shutil.rmtree(bench, ignore_errors=True)  # left by a bake that was killed
        bench.mkdir(0o700)
        yield bench
    finally:
        shutil.rmtree(bench, ignore_errors=True)
        lock.release()


def _short_of_memory(source: Source) -> Stopped | None:
    needed, free = source.memory_needed(), memory.free()
    if free >= needed:
        return None
    cause = f"it needs {needed / 1e9:.1f} GB of memory, and {free / 1e9:.1f} GB are free"
    return Stopped(event="put off", cause=cause)


def _order(corpus: Corpus, recipe: Recipe, bench: Path) -> Order:
    return Order(
        source=recipe.source,
        training=corpus.training,
        held_out=corpus.held_out,
        learning_rate=recipe.learning_rate,
        temperature=recipe.temperature,
        target=bench,
    )


def _put_on_doorstep(home: Home, bench: Path, recipe: Recipe, done: Done) -> str:
    whole = bench / "adapter.gguf"
    lora_file.write(bench, recipe.source.folder, done.base_sha256, recipe.rotary, whole)
    sha256 = adapters.digest_of(whole)
    file = adapters.file_of(home, sha256)
    file.parent.mkdir(exist_ok=True)
    whole.chmod(0o600)
    whole.replace(file)
    return sha256


async def _announce(home: Home, db: Database, corpus: Corpus, done: Done, sha256: str) -> Baked:
    card = Card(
        trained_rows=len(corpus.training),
        held_out_rows=len(corpus.held_out),
        first_at=corpus.training[0].at,
        last_at=corpus.training[-1].at,
        left_out=corpus.left_out,
        before=done.before,
        after=done.after,
    )
    async with db.write() as tx:
        baked = await adapters.add(tx, sha256, done.base_sha256, corpus.newest_call, card)
        superseded = await adapters.superseded(tx)
    for old in superseded:
        adapters.file_of(home, old).unlink(missing_ok=True)
    return baked
