"""A scripted model, so that a test reads as a short story."""

import itertools
from collections import deque

from ajar.council import seats
from ajar.council.channels.history import History
from ajar.council.channels.house import HouseNotes
from ajar.council.channels.mailbox import Mailbox
from ajar.council.channels.offers import Offers
from ajar.council.channels.wire import Wire
from ajar.council.nova import Nova
from ajar.council.turn.moves import Move
from ajar.council.turn.naming import GOES_ON, PASSES, word_for
from ajar.council.turn.steering import steering_turn
from ajar.engines.caller import Model
from ajar.engines.engine import Answer
from ajar.house.audit import calls
from ajar.house.audit.calls import Occasion
from ajar.house.audit.outcomes import Fault
from ajar.house.prompts.templates import Templates
from ajar.house.settings import Settings
from ajar.mailbox import intake


def text_of(prompt):
    return "\n".join(map(str, prompt))


class Script:
    """An engine that makes the moves in `moves`, then passes, and says what `rules` tell it.

    With `weighs` set, it names each move as a local model does: word by word, with odds.
    """

    weighs = False

    def __init__(self, context=4096):
        self.context = context
        self.moves = deque()
        self.rules = []
        self.prompts = []
        self.options = []
        self.samplings = []
        self._endings = map("".join, itertools.cycle(itertools.product("bcdfgklmnp", repeat=5)))

    def will(self, *moves):
        """Her next choices. A `Fault` fails that call; a move that is not on offer is unparsed."""
        self.moves.extend(moves)

    def says(self, words, *, when=""):
        """`words` is text, a `Fault`, or a function of the prompt's text. The newest rule wins."""
        self.rules.insert(0, (when, words))

    def replies(self, words):
        self.says(words, when="Write your reply")

    def thinks(self, words):
        self.says(words, when="and names your move")

    def speech(self, text):
        for when, words in self.rules:
            if when in text:
                return words(text) if callable(words) else words
        ending = next(self._endings)  # so that no two speeches are alike
        return " ".join(word + ending for word in ("a", "e", "i", "o")) + "."

    def next_choice(self):
        return self.moves.popleft() if self.moves else "PASS"

    def count(self, text):
        return -(-len(text.encode()) // 4)

    async def speak(self, prompt, sampling):
        self.prompts.append(text_of(prompt))
        self.samplings.append(sampling)
        words = " that," if sampling.one_clause else self.speech(self.prompts[-1])
        return words if isinstance(words, Fault) else Answer(words, {"model": "scripted"}, 1, 1)

    async def choose(self, prompt, options, field):
        self.prompts.append(text_of(prompt))
        self.options.append(list(options))
        choice = self.next_word(options, field) if self.weighs else self.next_choice()
        if isinstance(choice, Fault):
            return choice
        named = choice if choice in options else None
        odds = {option: float(option == named) for option in options if self.weighs}
        return Answer(choice, {"model": "scripted"}, 1, 1, choice=named, odds=odds)

    def next_word(self, options, field):
        if field == "wants":
            if isinstance(choice := self.next_choice(), Fault):
                return choice
            self._move = Move.parse(choice)
            return GOES_ON if self._move.object else PASSES
        if field == "channel":
            return self._move.channel
        word = word_for(self._move)
        return "yes" if "yes" in options else word if word in options else "open"

    async def close(self):
        pass


def make_nova(db, home, engine, *channels, settings=None):
    """Nova on `engine`, with the council's own channels and any more. `db` is opened as hers."""
    settings = settings or Settings()
    model = Model("default", settings.models["default"], engine)
    name = settings.council.name
    own = (
        Mailbox(db, name),
        History(db, settings.council),
        Offers(db, name),
        Wire(db, {"council": "your council", "room": "the room"}),
        HouseNotes(db),
    )
    templates = Templates(home, "council", name=name)
    return Nova(db, settings, dict.fromkeys(seats.SEATS, model), (*own, *channels), templates)


async def play(nova, *moves):
    """One steering turn for each move. Returns the number of the last."""
    for move in moves:
        nova.executive.will(move)
        turn = await steering_turn(nova)
    return turn


async def write(db, sender, body, place="terminal", **more):
    """Leaves a sealed letter, and returns its id."""
    incoming = intake.Incoming(
        sender_id=f"terminal:{sender}", sender=sender, place=place, body=body, **more
    )
    async with db.write() as tx:
        return (await intake.receive(tx, Settings(), incoming)).letter


async def stored_prompts(db, turn=None):
    """Each stored call, of one turn or of all turns, cycles and wakes, with its prompt's text."""
    async with db.read() as tx:
        occasions = (
            [("turn", turn)]
            if turn
            else await tx.rows("SELECT during, number FROM calls GROUP BY 1, 2 ORDER BY min(id)")
        )
        return [
            (call, text_of(await calls.prompt_of(tx, call.id)))
            for occasion in occasions
            for call in await calls.during(tx, Occasion(*occasion))
        ]
