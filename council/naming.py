"""How a local model names her move, in one short answer.

She says again what she wants, then picks a channel and a verb by her own odds. Saying it again is
what lets a small model tell the channel that she wants from one that she only mentioned.
"""

from dataclasses import dataclass, replace

from council.fitting import fitted, room_beside
from council.guide import Guide, Line
from council.moves import DELIVERING, Move
from council.nova import Nova
from council.seats import EXECUTIVE
from engines.engine import Answer, Sampling
from house.outcomes import Fault
from house.paths import WritePath
from house.prompt import Block, Prompt, assistant, system, user

NOTHING = "none"


@dataclass(frozen=True)
class Naming:
    nova: Nova
    guide: Guide
    wish: str

    @property
    def prompt(self) -> Prompt:
        """The examples come first, so that only her wish is new in most turns."""
        nova, lines = self.nova, self.guide.lines
        special = [(x, {_word(m): does for m, does in x.special_moves.items()}) for x in lines]
        start = system(nova.role("naming")), *nova.examples("naming_examples")
        channels = nova.frame("channels", lines=special)
        said = Block(WritePath.THOUGHTS, EXECUTIVE, self.wish, form="quoted")
        room = room_beside(nova.executive, (*start, user(channels))) + nova.executive.context // 6
        asked = user(channels, *fitted(nova.executive, said, room))
        return *start, asked, assistant(nova.frame("named"))

    async def answer(self) -> Answer | Fault:
        """Its `choice` is a move or `NOTHING`, and its `odds` are of channels and of moves."""
        engine, prompt = self.nova.executive, self.prompt

        def so_far(**said: str) -> Prompt:
            return *prompt[:-1], assistant(self.nova.frame("named", **said))

        want = await engine.speak(prompt, Sampling(one_sentence=True))
        if isinstance(want, Fault):
            return want
        names = [*(line.name for line in self.guide.lines), NOTHING]
        asked = so_far(want=want.raw)
        channel = await engine.choose(asked, names, "channel")
        if isinstance(channel, Fault):
            return channel
        last, choice, odds = channel, NOTHING, dict(channel.odds)
        if channel.choice != NOTHING:
            moves = _moves_by_word(self.guide[channel.raw])
            asked = so_far(want=want.raw, channel=channel.raw)
            verb = await engine.choose(asked, list(moves), "dial")
            if isinstance(verb, Fault):
                return verb
            last, choice = verb, str(moves[verb.raw])
            odds |= {str(moves[word]): chance for word, chance in verb.odds.items()}
        raw = f"{asked[-1]} {last.raw}.".removeprefix(str(prompt[-1]))
        return replace(want, raw=raw, output_tokens=engine.count(raw), choice=choice, odds=odds)


def _moves_by_word(line: Line) -> dict[str, Move]:
    """An impossible verb is among them too, or a wish for it would become some other move."""
    usual = [Move(verb, line.name) for verb in (*DELIVERING, "UNMUTE" if line.muted else "MUTE")]
    return {_word(move): move for move in (*usual, *line.special_moves)}


def _word(move: Move) -> str:
    return f"send to {move.object}" if move.verb == "SEND" else move.verb.lower()
