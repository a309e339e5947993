"""Times the same steering turns alone, and beside a bake at each priority.

    python -m benchmarks.turns_during_a_bake HOUSE [REPO]

HOUSE gives the corpus, and is only copied. Run it on a machine that is otherwise idle.
"""

import asyncio
import shutil
import sys
import tempfile
import time
from pathlib import Path

import psutil

from ajar.council.turn.steering import steering_turn
from ajar.engines.loading import loaded, model_files
from ajar.features import learner
from ajar.features.feature import Context
from ajar.house.clock import Clock
from ajar.house.database import Database
from ajar.house.home import Home
from ajar.house.settings import Settings
from ajar.learner.order import Progress
from ajar.learner.process import Priority
from ajar.startup.nova import assemble

TURNS = 4
PAUSE_SECONDS = 3

BAKES = {
    "no bake": None,
    "a bake that the house started": Priority.BELOW_THIS_PROCESS,
    "ajar bake": Priority.BELOW_OTHER_SESSIONS,
    "a bake at normal priority": Priority.NORMAL,
}


async def time_turns(settings: Settings) -> str:
    """In a new house and at temperature 0, so that the work is the same each time."""
    with tempfile.TemporaryDirectory() as folder:
        home = Home(Path(folder))
        files = model_files(home, settings, ["default"])
        async with (
            Database.open(home.database_file, hers=True) as db,
            loaded(home, settings, ["default"], files, Clock()) as models,
        ):
            nova, seconds, baked = await assemble(Context(home, settings, db, models)), 0.0, 0.0
            for _ in range(TURNS):
                before = baking_seconds()
                await asyncio.sleep(PAUSE_SECONDS)
                baked += baking_seconds() - before
                started = time.perf_counter()
                await steering_turn(nova)
                seconds += time.perf_counter() - started
            async with db.read() as tx:
                tokens = await tx.value("SELECT sum(detail ->> '$.tokens[2]') FROM calls")
    cores = baked / TURNS / PAUSE_SECONDS
    return f"{seconds / TURNS:.1f} s a turn ({tokens} tokens); {cores:.1f} cores baking between"


def baking_seconds() -> float:
    return sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children())


async def beside_a_bake(house: Path, settings: Settings, priority: Priority) -> str:
    working = asyncio.Event()

    def show(progress: Progress) -> None:
        if progress.stage != "Loading":
            working.set()

    with tempfile.TemporaryDirectory() as folder:
        home = Home(Path(shutil.copytree(house, folder, dirs_exist_ok=True)))
        async with Database.open(home.database_file) as db, asyncio.TaskGroup() as group:
            bake = group.create_task(learner.bake(home, settings, db, priority, show))
            await working.wait()
            result = await time_turns(settings)
            return result if bake.cancel() else f"{result}, but the bake ended first"


async def main(house: str, repo: str = "HuggingFaceTB/SmolLM2-360M-Instruct") -> None:
    settings = Settings.model_validate({"models": {"default": {"repo": repo, "temperature": 0.0}}})
    for name, priority in BAKES.items():
        run = beside_a_bake(Path(house), settings, priority) if priority else time_turns(settings)
        print(f"{name}: {await run}", flush=True)


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
