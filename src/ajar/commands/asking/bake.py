"""`ajar bake`: trains an adapter now, and leaves it on the doorstep."""

from contextlib import closing
from typing import TYPE_CHECKING

import typer
from rich.console import Console

from ajar.commands.common import Json, command, opened, print_json, print_text

if TYPE_CHECKING:
    from ajar.learner.order import Progress

app = typer.Typer()


@command(app)
async def bake(as_json: Json = False) -> None:
    """Train an adapter on her own words and leave it on the doorstep. Only she can seat it."""
    from ajar.features import learner
    from ajar.learner.adapters import file_of
    from ajar.learner.process import Priority

    async with opened() as (home, settings, db):
        with closing(_Bars()) as bars:
            low = Priority.BELOW_OTHER_SESSIONS
            baked = await learner.bake(home, settings, db, low, bars.show)
    file = file_of(home, baked.sha256)
    if as_json:
        digests = {"sha256": baked.sha256, "base_sha256": baked.base_sha256}
        print_json({"id": baked.id, "file": str(file)} | digests | baked.card.model_dump())
    else:
        print_text(f"Adapter {baked.id} waits on the doorstep, in {file}.")
        print_text(f"Only {settings.council.name} can seat it. Her card:\n\n{baked.card.text()}")


class _Bars:
    """One bar for each stage. Nothing is drawn before the first, so a refusal stands alone."""

    def __init__(self) -> None:
        import rich.progress

        self._bars = rich.progress.Progress(console=Console(stderr=True), refresh_per_second=1)
        self._stages: dict[str, rich.progress.TaskID] = {}

    def show(self, progress: "Progress") -> None:
        self._bars.start()
        if progress.stage not in self._stages:
            self._stages[progress.stage] = self._bars.add_task(progress.stage, total=progress.total)
        self._bars.update(self._stages[progress.stage], completed=progress.done)

    def close(self) -> None:
        if self._stages:
            self._bars.stop()
