"""What the council is made of, and the two ways in which any of its seats is asked."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from ajar.council.oversight import refusals
from ajar.council.seats import EXECUTIVE
from ajar.engines import caller
from ajar.engines.caller import Model, Reading
from ajar.engines.engine import Answer, Engine, Sampling
from ajar.engines.reasoning import spoken_part
from ajar.house.audit.calls import Question
from ajar.house.audit.outcomes import Outcome, Passed, Silent
from ajar.house.bell import Bell
from ajar.house.channel import Channel
from ajar.house.database import Database
from ajar.house.prompts.prompt import Block, Prompt, assistant, user
from ajar.house.prompts.templates import Templates
from ajar.house.prompts.write_paths import WritePath
from ajar.house.settings import Settings
from ajar.house.settings.council import language_name

AS_SET = Sampling()
COOLER = Sampling(warmer=-0.4)
"""For what members read, where an invention does most harm."""
WHO_SHE_IS = ("nova", "council", "correspondent")
"""The templates that `[council] about` follows, whoever wrote them."""
IN_HER_LANGUAGE = ("think", "roles/", "next_seed", "transmit", "diary")
"""Those that `[council] language` follows. A small model heeds it only beside the question."""


@dataclass(frozen=True)
class Nova:
    db: Database
    """Opened as hers."""
    settings: Settings
    seats: Mapping[str, Model]
    channels: Sequence[Channel]
    templates: Templates
    bell: Bell = field(default_factory=Bell)
    """Rung when there may be something to post."""

    @property
    def name(self) -> str:
        return self.settings.council.name

    @property
    def executive(self) -> Engine:
        return self.seats[EXECUTIVE].engine

    def role(self, template: str, **values: object) -> Block:
        return Block(WritePath.ROLE, f"template {template}", self._worded(template, values))

    def frame(self, template: str, **values: object) -> Block:
        return Block(WritePath.FRAME, f"template {template}", self._worded(template, values))

    def _worded(self, template: str, values: Mapping[str, object]) -> str:
        council, more = self.settings.council, ""
        if template in WHO_SHE_IS:
            more = council.about
        elif council.language and template.startswith(IN_HER_LANGUAGE):
            more = self.templates("language", language=language_name(council.language))
        return f"{self.templates(template, **values)}\n\n{more}".strip()

    def examples(self, template: str, **values: object) -> Prompt:
        """Worked examples as past exchanges: a paragraph each, whose last line is the answer."""
        whole = self.frame(template, **values)
        return tuple(
            message
            for asked, _, answer in (one.rpartition("\n") for one in whole.text.split("\n\n"))
            for message in (
                user(replace(whole, text=asked)),
                assistant(replace(whole, text=answer)),
            )
        )

    async def speak(self, question: Question, sampling: Sampling = AS_SET) -> Outcome:
        model = self.seats[question.seat]
        ask = partial(model.engine.speak, question.prompt, sampling)
        return await caller.call(self.db, model, question, ask, partial(_as_speech, question))

    async def choose(
        self,
        question: Question,
        options: Sequence[str],
        field: str,
        read: Callable[[Answer], Reading | Awaitable[Reading]],
    ) -> Outcome:
        model = self.seats[question.seat]
        ask = partial(model.engine.choose, question.prompt, options, field)
        return await caller.call(self.db, model, question, ask, read)


async def _as_speech(question: Question, answer: Answer) -> Reading:
    words = spoken_part(answer.raw)
    if not words:
        return Silent(), {}
    if words.strip(".*`") == "PASS":
        return Passed(), {}
    return await refusals.read(words, question.purpose)
