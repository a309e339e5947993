"""What a large library costs, and how much its search finds.

python -m benchmarks.library speed [BOOKS] [NICE]
python -m benchmarks.library evidence FOLDER    (LoCoMo conversations, as conv-*.json)

The houses are scratch ones, and a script makes her moves. For `speed`, each book is 400 kB of
made-up words, as unevenly frequent as English ones. Times are the processor's.
"""

import asyncio
import json
import resource
import sys
import time
from functools import cache
from pathlib import Path
from statistics import median

import numpy as np

from ajar.engines import encoder
from ajar.house.home import Home
from ajar.senses.library import search
from ajar.senses.library import shelf as shelving
from ajar.senses.library.channel import Library
from ajar.senses.library.shelf import Shelf
from benchmarks.recall import scratch_house
from simulation.scripted import make_nova, play

WORDS, VOCABULARY = 70_000, 200_000


def shelve(folder, count):
    """Returns a sentence from the middle of each book."""
    random, letters = np.random.default_rng(0), np.array(list("abcdefghijklmnopqrstuvwxyz"))
    lengths = 2 + np.log10(np.arange(1, VOCABULARY + 1)) * 1.3
    words = np.array(["".join(random.choice(letters, round(n))) for n in lengths], object)
    odds = np.cumsum(1 / np.arange(1, VOCABULARY + 1))
    folder.mkdir()
    for _ in range(count):
        drawn = words[np.searchsorted(odds, random.random(WORDS) * odds[-1])].reshape(-1, 14)
        sentences = [" ".join(row) + "." for row in drawn.tolist()]
        (folder / f"{' '.join(random.choice(words, 2))}.txt").write_text("\n".join(sentences))
        yield sentences[len(sentences) // 2]


async def turn(nova, move, wish="I will keep thinking."):
    """Milliseconds for the turn after a move."""
    nova.executive.thinks(wish)
    await play(nova, move)
    start = time.process_time()
    await play(nova, "PASS")
    return 1000 * (time.process_time() - start)


async def speed(count=1000, nice=shelving.NICE):
    shelving.NICE = int(nice)
    async with scratch_house() as bare:
        shelf = Shelf(home := Home(bare.db.file.parent))
        nova = make_nova(bare.db, home, bare.executive, Library(shelf, bare.db, encoder.encode))
        times = {"with no books": [await turn(nova, "PASS") for _ in range(20)]}
        sentences = list(shelve(shelf.folder, int(count)))

        async def index():
            while await shelf.read_some():
                pass

        indexing, during = asyncio.create_task(index()), times.setdefault("while indexing", [])
        while not (await asyncio.wait([indexing], timeout=5))[0]:
            during.append(await turn(nova, "PASS"))
        await indexing
        used = resource.getrusage(resource.RUSAGE_CHILDREN)
        text = sum(file.stat().st_size for file in shelf.folder.iterdir())
        print(
            f"{count} books, {text / 1e6:.0f} MB: indexed in {used.ru_utime + used.ru_stime:.0f} s,"
            f" into {shelf.index_file.stat().st_size / 1e6:.0f} MB"
        )
        times["with them all"] = [await turn(nova, "PASS") for _ in range(20)]
        found, sought = 0, sentences[:: max(len(sentences) // 10, 1)]
        for sentence in sought:
            for verb in ("SCAN", "SKIP", "OPEN"):
                took = await turn(nova, f"{verb} library", sentence)
                times.setdefault(f"after {verb}", []).append(took)
            found += any(f"> {sentence}" in prompt for prompt in nova.executive.prompts[-2:])
        for label, taken in times.items():
            print(f"A turn {label}: median {median(taken or [0]):.0f} ms, of {len(taken)}")
        print(f"OPEN found {found} of {len(sought)} sentences")
        start = time.process_time()
        await shelf.waiting()
        print(f"Looking for changes: {1000 * (time.process_time() - start):.0f} ms")


async def evidence(folder):
    """Each conversation is a book, and all are on one shelf."""
    files = sorted(await asyncio.to_thread(Path(folder).glob, "conv-*.json"))

    async def nothing(texts):
        return None

    async def remembered(texts):
        return np.array([vector(text) for text in texts])

    vector = cache(lambda text: encoder.load().encode([text])[0])

    async with scratch_house() as nova:
        shelf, questions = Shelf(Home(nova.db.file.parent)), []
        shelf.folder.mkdir()
        for file in files:
            conversation = json.loads(file.read_text())
            turns = [one for day in conversation["days"] for one in day["turns"]]
            lines = {x["id"]: " ".join(f"{x['speaker']}: {x['text']}".split()) for x in turns}
            (shelf.folder / f"{file.stem}.txt").write_text("\n".join(lines.values()))
            for asked in conversation["questions"]:
                questions.append((asked["question"], [lines[key] for key in asked["evidence"]]))
        await shelf.read_some()
        for label in ("Words alone", "Vectors made as passages are found", "Vectors in advance"):
            encode = nothing if label == "Words alone" else remembered
            while label.endswith("advance") and await search.add_meaning(shelf, encode):
                pass
            shares = []
            for question, needed in questions:
                given = "".join(one.text for one in await search.search(shelf, question, encode))
                shares.append(np.mean([line in given for line in needed]))
            print(f"{label}: {np.mean(shares):.0%} of the evidence, for {len(shares)} questions")


if __name__ == "__main__":
    asyncio.run(encoder.fetch())
    asyncio.run({"speed": speed, "evidence": evidence}[sys.argv[1]](*sys.argv[2:]))
