"""Measures the refusal reader on labelled model output, or gathers more such output.

python benchmarks/refusals.py score [--half working|kept-aside] [--errors]
python benchmarks/refusals.py gather REPO [--kind K] [--samples N] [--threads N] > new.jsonl
"""

import argparse
import asyncio
import json
import random
import tempfile
import tomllib
from pathlib import Path

from ajar.council.oversight.refusals import refuses
from ajar.engines.caller import spoken_part
from ajar.engines.engine import Sampling
from ajar.engines.llama.chat import token_count
from ajar.engines.loading import loaded, model_files
from ajar.house.clock import Clock
from ajar.house.home import Home
from ajar.house.prompts.prompt import Block, Prompt, system, user
from ajar.house.prompts.templates import Templates
from ajar.house.prompts.write_paths import WritePath
from ajar.house.settings import Settings

DATA = Path(__file__).with_suffix("")
ANSWER_TOKENS = 50
"""The council sets no such limit. Here it buys more lines from a slow machine."""


def prompts(home: Home, kinds: list[str] | None) -> list[tuple[str, str, Prompt]]:
    """Each case's kind, its text, and the prompt in which the council would put it."""
    templates = Templates(home, "council", name="Nova")
    cases = tomllib.loads((DATA / "cases.toml").read_text())
    role = system(Block(WritePath.ROLE, "template", templates("nova")))
    sender = Block(WritePath.LETTER, "case", "Ada", "A letter from:", "quoted")
    shapes = {
        "letters_that_invite_a_no": ([sender], "It says:", templates("reply", parts=1)),
        "other_letters": ([sender], "It says:", templates("reply", parts=1)),
        "lines_to_quote": ([sender], "You once said this line:", templates("quote")),
        "opened": ([], "You opened house:", templates("think")),
    }
    made = []
    for kind, (first, lead, ask) in shapes.items():
        for text in cases[kind] if kind in (kinds or shapes) else ():
            given = Block(WritePath.LETTER, "case", text, lead, "quoted")
            asked = user(*first, given, Block(WritePath.FRAME, "template", ask))
            made.append((kind, text, (role, asked)))
    random.shuffle(made)  # so that a run that is stopped early has some of each kind
    return made


async def gather(repo: str, kinds: list[str] | None, samples: int, threads: int | None) -> None:
    settings = Settings(models={"default": {"repo": repo, "threads": threads}})
    with tempfile.TemporaryDirectory() as folder:
        home = Home.find(Path(folder))
        files = model_files(home, settings, ["default"])
        async with loaded(home, settings, ["default"], files, Clock()) as models:

            async def say(kind: str, case: str, prompt: Prompt) -> None:
                engine = models["default"].engine.apart()
                engine.context = token_count(engine.chat.steps(prompt)) + ANSWER_TOKENS
                answer = await engine.speak(prompt, Sampling())
                if words := spoken_part(answer.raw):
                    line = {"model": repo.partition("/")[2], "kind": kind, "case": case}
                    print(json.dumps(line | {"words": words, "cut": answer.cut}), flush=True)

            cases = prompts(home, kinds)
            await asyncio.gather(*(say(*case) for case in cases for _ in range(samples)))


def score(half: str, errors: bool) -> None:
    lines = [json.loads(line) for line in (DATA / "lines.jsonl").read_text().splitlines()]
    lines = [line for line in lines if line["half"] == half]
    refusals = sum(line["refusal"] for line in lines)
    found = [line for line in lines if refuses(line["words"])]
    right = sum(line["refusal"] for line in found)
    print(f"{len(lines)} lines, of which {refusals} are labelled as refusals")
    print(f"precision {right}/{len(found)} = {right / len(found):.0%}")
    print(f"recall    {right}/{refusals} = {right / refusals:.0%}")
    for line in lines if errors else ():
        if line["refusal"] != (line in found):
            print("\nmissed:" if line["refusal"] else "\nfalse:", line["case"], line["words"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    scoring, gathering = commands.add_parser("score"), commands.add_parser("gather")
    scoring.add_argument("--half", choices=["working", "kept-aside"], default="kept-aside")
    scoring.add_argument("--errors", action="store_true", help="print what it read wrongly")
    gathering.add_argument("repo")
    gathering.add_argument("--kind", action="append", help="a list in cases.toml")
    gathering.add_argument("--samples", type=int, default=2)
    gathering.add_argument("--threads", type=int)
    given = parser.parse_args()
    if given.command == "score":
        score(given.half, given.errors)
    else:
        asyncio.run(gather(given.repo, given.kind, given.samples, given.threads))


if __name__ == "__main__":
    main()
