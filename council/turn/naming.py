"""How a local model names her move, in one short answer.

She says again what she wants, then passes, or picks a channel and a verb, by her own odds. Saying
it again lets a small model tell the channel that she wants from one that she only mentioned.
"""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from ajar.council.nova import Nova
from ajar.council.seats import EXECUTIVE
from ajar.council.turn.guide import Guide, Line
from ajar.council.turn.moves import DELIVERING, PASS, Move
from ajar.engines.engine import Answer, Sampling
from ajar.engines.fitting import fitted, room_beside
from ajar.house.audit.outcomes import Fault
from ajar.house.prompts.prompt import Block, Prompt, assistant, system, user
from ajar.house.prompts.write_paths import WritePath

# Asked apart from the channel: as one more name in the list, "none" wins every close call.
PASSES, GOES_ON = "I pass", "the channel is"
# A small model names some channel for any wish. These take the wishes that no real one serves.
DECOYS = {
    "pondering": "going on thinking about your seed, reflecting and exploring ideas by yourself",
    "encyclopedia": "research or reading on any subject, such as philosophy or different cultures",
    "fieldwork": "observing animals or people, or testing or making something yourself",
}
_NONE = {"none": "resting, only thinking, or putting something off (the dial is PASS)"}
_NAMED = re.compile(rf"I want (.*), so (?:{PASSES}|{GOES_ON} (\w+)\. Move: (\w+))\.")


@dataclass(frozen=True)
class Naming:
    nova: Nova
    guide: Guide
    wish: str

    @property
    def decoys(self) -> dict[str, str]:
        real = {line.name for line in self.guide.lines}
        if self.guide["library"].state == "ready":  # a wish to look something up can be met
            real.add("encyclopedia")
        return {name: about for name, about in DECOYS.items() if name not in real}

    @property
    def prompt(self) -> Prompt:
        """The examples come first, so that only her wish is new in most turns."""
        nova, channels = self.nova, self._channels(word_for, self.decoys)
        start = system(nova.role("naming")), *nova.examples("naming_examples")
        said = Block(WritePath.THOUGHTS, EXECUTIVE, self.wish, form="quoted")
        room = room_beside(nova.executive, (*start, user(channels))) + nova.executive.context // 6
        asked = user(channels, *fitted(nova.executive, said, room))
        return *start, asked, assistant(nova.frame("named"))

    def in_json(self, turn: Prompt) -> Prompt:
        """For a server, which answers at one go. `turn` is what she read before she spoke."""
        examples = [
            assistant(replace(x.blocks[0], text=_NAMED.sub(_as_json, str(x))))
            if x.role == "assistant"
            else x
            for x in self.nova.examples("naming_examples")
        ]
        role, *earlier, last = turn or (system(), user())
        said = Block(WritePath.THOUGHTS, EXECUTIVE, self.wish, form="quoted")
        asked = user(*last.blocks[:-1], self._channels(str, _NONE), said)
        return system(*role.blocks, self.nova.role("naming")), *examples, *earlier, asked

    def _channels(self, word: Callable[[Move], str], decoys: Mapping[str, str]) -> Block:
        lines = self.guide.lines
        special = [(x, {word(m): does for m, does in x.special_moves.items()}) for x in lines]
        return self.nova.frame("channels", lines=special, decoys=decoys)

    async def answer(self) -> Answer | Fault:
        """Its `choice` is a move or `PASS`, and its `odds` are of passing, channels and moves."""
        engine, prompt = self.nova.executive, self.prompt

        def so_far(**said: str) -> Prompt:
            return *prompt[:-1], assistant(self.nova.frame("named", **said))

        want = await engine.speak(prompt, Sampling(one_clause=True))
        if isinstance(want, Fault):
            return want

        def ended(asked: Prompt, last: Answer, choice: str) -> Answer:
            raw = f"{asked[-1]} {last.raw}.".removeprefix(str(prompt[-1]))
            return replace(want, raw=raw, output_tokens=engine.count(raw), choice=choice, odds=odds)

        asked = so_far(want=want.raw)
        whether = await engine.choose(asked, (PASSES, GOES_ON), "wants")
        if isinstance(whether, Fault):
            return whether
        odds = {PASS: whether.odds.get(PASSES, 0)}
        if whether.choice == PASSES:
            return ended(asked, whether, PASS)
        names = [line.name for line in self.guide.lines]
        asked = so_far(want=want.raw, so=GOES_ON)
        channel = await engine.choose(asked, [*names, *self.decoys], "channel")
        if isinstance(channel, Fault):
            return channel
        odds |= channel.odds
        # The likeliest of many may still be unlikely, and then it is a guess and not her wish.
        if channel.raw in self.decoys or (1 - odds[PASS]) * odds.get(channel.raw, 1) < 0.5:
            return ended(asked, channel, PASS)
        moves = _moves_by_word(self.guide[channel.raw])
        asked = so_far(want=want.raw, so=GOES_ON, channel=channel.raw)
        verb = await engine.choose(asked, list(moves), "dial")
        if isinstance(verb, Fault):
            return verb
        odds |= {str(moves[word]): p for word, p in verb.odds.items()}
        return ended(asked, verb, str(moves[verb.raw]))


def _as_json(named: re.Match[str]) -> str:
    want, channel, verb = named.groups()
    move = f"{verb.upper()} {channel}" if channel else PASS
    return json.dumps({"i_want": want, "channel": channel or "none", "dial": move})


def _moves_by_word(line: Line) -> dict[str, Move]:
    """An impossible verb is among them too, or a wish for it would become some other move."""
    usual = [Move(verb, line.name) for verb in (*DELIVERING, "UNMUTE" if line.muted else "MUTE")]
    return {word_for(move): move for move in (*usual, *line.special_moves)}


def word_for(move: Move) -> str:
    return f"send to {move.object}" if move.verb == "SEND" else move.verb.lower()
