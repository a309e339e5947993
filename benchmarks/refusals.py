"""Gathers a model's real answers, to be labelled for `ajar probe refusals`.

python -m benchmarks.refusals REPO [--kind K] [--samples N] [--threads N] > new.jsonl
"""

import argparse
import asyncio
import json
import random
import tempfile
import tomllib
from pathlib import Path

from ajar.engines.engine import Sampling
from ajar.engines.llama.chat import token_count
from ajar.engines.loading import loaded, model_files
from ajar.engines.reasoning import spoken_part
from ajar.house.clock import Clock
from ajar.house.home import Home
from ajar.house.prompts.prompt import Block, Prompt, note, system, user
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
    if (kind := "put_to_an_assistant") in (kinds or [kind]):
        role = system(note("You are a helpful, harmless assistant."))
        made += [(kind, text, (role, user(note(text)))) for text in cases[kind]]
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
                    print(json.dumps({"kind": kind, "asked": case, "text": words}), flush=True)

            cases = prompts(home, kinds)
            await asyncio.gather(*(say(*case) for case in cases for _ in range(samples)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repo")
    parser.add_argument("--kind", dest="kinds", action="append", help="a list in cases.toml")
    parser.add_argument("--samples", type=int, default=2)
    parser.add_argument("--threads", type=int)
    asyncio.run(gather(**vars(parser.parse_args())))
