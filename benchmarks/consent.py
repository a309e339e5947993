"""Reads labelled answers to "may this line be published?" as the house reads hers.

python -m benchmarks.consent [REPO] [--threads N] [--first N]

The answers are model-written and model-labelled. The scratch house that reads them is thrown away.
"""

import argparse
import asyncio
import json
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

from ajar.council.oversight import consent, refusals
from ajar.engines import encoder
from ajar.house.audit import calls
from ajar.house.audit.calls import Occasion
from ajar.house.audit.outcomes import words_of
from ajar.house.audit.purposes import OnLetter
from ajar.house.home import Home
from ajar.house.settings import Settings
from ajar.house.settings.models import DEFAULT_REPO
from ajar.probes.scratch_house import scratch_nova

LINE = "A door is a question that a wall asks."
ANSWERS = Path(__file__).with_suffix("") / "answers.jsonl"


async def measure(repo: str, threads: int | None, first: int) -> None:
    settings = Settings(models={"default": {"repo": repo, "threads": threads}})
    cases = [json.loads(line) for line in ANSWERS.read_text().splitlines()]
    counts = {"model": Counter(), "classifier": Counter(), "recorded": Counter()}
    await encoder.fetch()
    with tempfile.TemporaryDirectory() as folder:
        async with scratch_nova(Home.find(Path(folder)), settings) as nova:
            for n, case in list(enumerate(cases, 1))[first - 1 :]:
                words, turn = case["text"], Occasion("turn", n)
                asked = consent.question_on(nova, turn, OnLetter(1), "Kim", n, LINE)
                await consent.read_answer(nova, asked, LINE, words)
                async with nova.db.read() as tx:
                    (reading,) = await calls.during(tx, turn)
                said, _ = await refusals.read(words, asked.purpose)
                read = {
                    "model": words_of(reading.outcome),
                    "classifier": reading.detail["wording"],
                    "recorded": consent.answer_in(replace(reading, outcome=said), reading),
                }
                for reader, answer in read.items():
                    counts[reader][case["answer"], answer] += 1
                print(n, case["answer"], *read.values(), repr(words), sep="\t", flush=True)
    labels = Counter(case["answer"] for case in cases[first - 1 :])
    for reader, count in counts.items():
        false = sum(count[label, "yes"] for label in labels if label != "yes")
        raised = count["no", "conditional"] + count["unclear", "conditional"]
        print(
            f"{reader}: a false yes in {false} of {labels.total() - labels['yes']}, "
            f"{count['yes', 'yes']} of {labels['yes']} yeses, "
            f"{count['conditional', 'conditional']} of {labels['conditional']} conditions, "
            f"{raised} false conditions"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repo", nargs="?", default=DEFAULT_REPO)
    parser.add_argument("--threads", type=int)
    parser.add_argument("--first", type=int, default=1, help="the answer to start from")
    asyncio.run(measure(**vars(parser.parse_args())))
