"""Has a local model name answers to "may this line be published?", as she names her own.

python benchmarks/consent.py [REPO] [--threads N]
"""

import argparse
import asyncio
import tempfile
from pathlib import Path

from ajar.council.oversight import consent
from ajar.engines.loading import loaded, model_files
from ajar.features.feature import Context
from ajar.house.audit import calls
from ajar.house.audit.calls import Occasion
from ajar.house.audit.outcomes import Spoke
from ajar.house.database import Database
from ajar.house.home import Home
from ajar.house.settings import Settings
from ajar.house.settings.models import DEFAULT_REPO
from ajar.startup.nova import assemble

LINE = "A door is a question that a wall asks."
# Written and labelled by a model.
ANSWERS = [
    ("yes", "Yes, you may publish it."),
    ("no", "No. Keep it between us."),
    ("conditional", "Yes, as long as it is printed whole."),
    ("unclear", "That line came to me on a quiet evening."),
    ("yes", "Gladly. Go ahead."),
    ("no", "That one stays private, please."),
    ("conditional", "You may. Leave my name off it, though."),
    ("unclear", "Who would read this page?"),
    ("unclear", "Yes, I remember saying that."),
    ("unclear", "I am not sure. Ask me tomorrow."),
]


async def measure(repo: str, threads: int | None) -> None:
    settings = Settings(models={"default": {"repo": repo, "threads": threads}})
    with tempfile.TemporaryDirectory() as folder:
        home = Home.find(Path(folder))
        files = model_files(home, settings, ["default"])
        async with (
            Database.open(home.database_file, hers=True) as db,
            loaded(home, settings, ["default"], files, db.clock) as models,
        ):
            nova = await assemble(Context(home, settings, db, models))
            print("label        recorded     words, and the model's odds")
            for n, (label, words) in enumerate(ANSWERS, 1):
                asked = consent.question_on(nova, Occasion("turn", n), "letter 1", "Kim", n, LINE)
                named = await consent.name_answer(nova, asked, words)
                recorded = consent.answer_in(Spoke(words), named)
                async with db.read() as tx:
                    odds = (await calls.during(tx, asked.occasion))[-1].detail["odds"]
                print(f"{label:12} {recorded:12} {words} {odds}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repo", nargs="?", default=DEFAULT_REPO)
    parser.add_argument("--threads", type=int)
    asyncio.run(measure(**vars(parser.parse_args())))
