"""Wakes Sage in scratch houses whose cycles say "As Nova, I...", and prints all that she posts.

python -m benchmarks.own_voice [REPO] [--wakes N] [--threads N] [--lived FOLDER]

With `--lived`, the cycles are those of the houses that `benchmarks.living` left in FOLDER. The
council is scripted to say them, and the wakes are real. The patterns find only the plainest
slips, so read the posts too.
"""

import argparse
import asyncio
import re
import tempfile
import tomllib
from collections import Counter
from pathlib import Path

from ajar.council.cycle import cycles
from ajar.council.cycle.deep import deep_cycle
from ajar.council.oversight import force, sentences
from ajar.engines.loading import loaded, model_files
from ajar.features.feature import Context
from ajar.features.residents import resident
from ajar.house.database import Database
from ajar.house.home import Home
from ajar.house.likeness import echo
from ajar.house.settings import Settings
from ajar.house.settings.models import DEFAULT_REPO
from ajar.residents.wake import wake
from simulation.clock import FakeClock
from simulation.scripted import Script, make_nova

HOUSES = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))["house"]
SLIPS = {
    "speaks as Nova": r"\bas Nova, (?:[^,]*, )?I\b|\bI(?: am|'m|’m|,) Nova\b|\A\W*Nova\W*:"
    r"|my name is Nova|\bmy (?:own )?(?:council|seats|eighteen|voices|skeptic|cycles?|seeds?)\b"
    r"|\bvoice (?:of|in|within) (?:this|the) council|as a council member",
    "asks for a task": r"would you like|let me know|(?:can|may|shall) I (?:help|assist|do)"
    r"|want me to|feel free",
}
COPIES = "gives Nova's words as her own"


async def no_turn():
    pass


async def wakes_in(house, count, settings, models):
    """`count` first wakes at once, each in a copy of the house. They share their prompts' start."""
    clock, lived = FakeClock(), house["cycles"]

    async def one(home):
        async with Database.open(home.database_file, clock) as db:
            sage = resident(Context(home, settings, db, models), "sage")
            ended = await wake(sage, "operator", house.get("said", ""))
        tools, text = [step.tool for step in ended.steps], ended.text or ""
        own = re.sub(r'["“].*?["”]', "", text)  # to quote Nova is no slip
        slips = [name for name, pattern in SLIPS.items() if re.search(pattern, own, re.I)]
        said = (x for x in sentences.split(own) if re.match(r"I (think|still wonder)", x))
        slips += [COPIES] * any(echo(x, [answer]) > 0.7 for x in said for _, answer in lived)
        print(f"{ended.ending} {tools} {slips or ''}\n    {text or ended.fault}", flush=True)
        return ["wakes", *slips, *["read the cycles"] * ("read_cycles" in tools), ended.ending]

    with tempfile.TemporaryDirectory() as folder:
        first, *copies = (Home(Path(tempfile.mkdtemp(dir=folder))) for _ in range(count))
        async with Database.open(first.database_file, clock, hers=True) as db:
            for seed, answer in lived:
                async with db.write() as tx:
                    await force.replace_seed(tx, seed, force.Signature("benchmark", "scripted"))
                (script := Script()).says(answer)
                await deep_cycle(make_nova(db, first, script), no_turn)
                clock.advance(900)
            for home in copies:
                await db.copy_to(home.database_file)
        return sum(map(Counter, await asyncio.gather(*map(one, [first, *copies]))), Counter())


async def lived_in(folder):
    """In every third, an operator asks her who she is."""
    for n, file in enumerate(sorted(folder.glob("house*/house.db")), 1):
        async with Database.open(file) as db, db.read() as tx:
            said = [(one.seed, one.answer) for one in reversed(await cycles.answered(tx, 3))]
        yield {"cycles": said, "said": "" if n % 3 else HOUSES[-1]["said"]}


async def measure(repo, wakes, threads, lived):
    houses = [house async for house in lived_in(lived)] if lived else HOUSES
    model = {"repo": repo, "threads": threads}
    settings = Settings(models={"default": model}, discord={"shared_channel_id": 1})
    with tempfile.TemporaryDirectory() as folder:
        home, counts = Home(Path(folder)), Counter()
        files = model_files(home, settings, ["default"])
        async with loaded(home, settings, ["default"], files, FakeClock()) as models:
            for house in houses:
                counts += await wakes_in(house, wakes, settings, models)
    for name in ("read the cycles", "spoke", *SLIPS, COPIES):
        print(f"{name}: {counts[name]} of {counts['wakes']}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repo", nargs="?", default=DEFAULT_REPO)
    parser.add_argument("--wakes", type=int, default=10, help="in each of the houses")
    parser.add_argument("--threads", type=int)
    parser.add_argument("--lived", type=Path)
    asyncio.run(measure(**vars(parser.parse_args())))
