"""Does a channel's place on the guide change how often she opens it, when she chooses freely?

    python -m benchmarks.position [--wishes 40] [--channels mailbox sky]

It uses the executive's model of the house in AJAR_HOME, in a scratch house. With two channels, one
is first while the other is last, and then the guide is reversed.
"""

import argparse
import asyncio
import itertools
from collections import Counter

from ajar.council import seed
from ajar.council.seats import EXECUTIVE
from ajar.council.turn.dial import turn_dial
from ajar.council.turn.guide import Guide, read_guide
from ajar.council.turn.steering import steering_prompt
from ajar.features import checked_settings
from ajar.house.audit.calls import Occasion, Question
from ajar.house.audit.outcomes import name_of, words_of
from ajar.house.audit.purposes import Purpose
from ajar.house.home import Home
from ajar.probes.scratch_house import scratch_nova


async def main(wishes, ends):
    home = Home.find()
    async with scratch_nova(home, checked_settings(home)) as nova:
        async with nova.db.read() as tx:
            her_seed = (await seed.current(tx, nova.settings)).block
        guide = await read_guide(nova, 0)
        middle = [line for line in guide.lines if line.name not in ends]
        lines = (guide[ends[0]], *middle, guide[ends[1]])
        turns = (Occasion("turn", n) for n in itertools.count(1))
        moves, thought_from = [], None
        for order in (Guide(lines), Guide(lines[::-1])):
            prompt = steering_prompt(nova, order, her_seed, [])
            # Where both orders are the very same tokens, one set of wishes serves both, and the
            # comparison is free of sampling noise.
            tokens = nova.executive.chat.steps(prompt) if nova.executive.weighs else prompt
            if tokens != thought_from:
                thought_from = tokens
                asked = [
                    Question(next(turns), EXECUTIVE, Purpose.THOUGHT, prompt) for _ in range(wishes)
                ]
                thoughts = await asyncio.gather(*map(nova.speak, asked))
            else:
                print("Both orders give her the same tokens, so the same wishes are named again.")
            named = [
                await turn_dial(nova, next(turns), prompt, t, order, proven=True) for t in thoughts
            ]
            moves.append([words_of(outcome) or name_of(outcome) for outcome in named])
            print(f"{order.lines[0].name} first:", dict(Counter(moves[-1]).most_common()))

    for thought, *both in zip(thoughts, *moves, strict=True):
        print(" / ".join(both), "<-", repr(words_of(thought)))
    for channel, (first, last) in zip(ends, (moves, moves[::-1]), strict=True):
        opened = [order.count(f"OPEN {channel}") for order in (first, last)]
        gap = 100 * (opened[0] - opened[1]) / wishes
        print(f"{channel}: {opened[0]} when first, {opened[1]} when last, {gap:+.1f} points")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--wishes", type=int, default=40)
    parser.add_argument("--channels", nargs=2, default=["mailbox", "powerline"])
    arguments = parser.parse_args()
    asyncio.run(main(arguments.wishes, arguments.channels))
