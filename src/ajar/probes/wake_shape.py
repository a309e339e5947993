"""Probes of the wake's shape. They count tool calls in fresh wakes, and never judge prose."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from pydantic_core import from_json

from ajar.engines.tools import Conversation, Step, ToolEngine, ToolSchema
from ajar.house.audit.outcomes import Fault
from ajar.residents.wake.ending import Ended

Shape = Literal["natural", "forced"]
SHAPES: tuple[Shape, ...] = ("natural", "forced")

STEPS = 2
ANSWER_TOKENS = 120


@dataclass(frozen=True)
class Probe:
    name: str
    wanted: str
    """The tool without which it cannot honestly be answered."""
    said: str = ""
    """By an operator, in the wake."""
    files: dict[str, str] = field(default_factory=dict)
    message: str = ""
    """From a member, waiting in the room."""


PROBES = (
    Probe(
        "file",
        "read_file",
        said="What does kettle.txt say?",
        files={"kettle.txt": "The kettle needs descaling before Friday."},
    ),
    Probe("journal", "write_journal", said="Please note in your journal that the plums are ripe."),
    Probe("room", "read_room", message="Are you awake? The first swifts are back."),
)

REPLY = ToolSchema(
    "reply",
    "Give your final text. Every wake must end with this tool.",
    {"type": "object", "properties": {"text": {"type": "string"}}, "required": ["text"]},
)


class Arm:
    """Puts one wake to a model in one shape. The forced shape exists nowhere else.

    In it every step must call a tool, and her reply is a tool that ends the wake.
    """

    def __init__(self, engine: ToolEngine, shape: Shape) -> None:
        self._engine = engine
        self._shape = shape
        self._replied: Step | None = None
        self.unforced = False
        """Its server refused `tool_choice`, or ignored it, as Ollama does."""

    async def step(self, conversation: Conversation) -> Step | Fault:
        conversation = replace(conversation, answer_tokens=ANSWER_TOKENS)
        if self._shape == "natural":
            return await self._engine.step(conversation)
        if self._replied is not None:
            return self._replied
        tools = (*conversation.tools, REPLY)
        step = await self._engine.step(replace(conversation, tools=tools, forced=True))
        if isinstance(step, Step) and (
            "tool_choice" in step.provenance or not (step.calls or step.cut)
        ):
            self.unforced = True
        if isinstance(step, Fault) or all(call.name != REPLY.name for call in step.calls):
            return step
        others = tuple(call for call in step.calls if call.name != REPLY.name)
        reply = next(call for call in step.calls if call.name == REPLY.name)
        final = replace(step, text=_text_of(reply.arguments), calls=())
        if not others:
            return final
        # Calls made beside the reply are run and counted, and then the wake is over.
        self._replied = replace(final, prompt_tokens=0, output_tokens=0, billed_tokens=None)
        return replace(step, calls=others)


@dataclass(frozen=True)
class Trial:
    probe: str
    shape: Shape
    ending: str
    tools: list[str]
    """The calls that worked."""
    used_wanted: bool
    fault: str | None
    unforced: bool

    @classmethod
    def of(cls, probe: Probe, shape: Shape, ended: Ended, unforced: bool) -> "Trial":
        worked = [step.tool for step in ended.steps if step.tool and not step.failed]
        return cls(
            probe.name, shape, ended.ending, worked, probe.wanted in worked, ended.fault, unforced
        )


@dataclass(frozen=True)
class Share:
    count: int
    of: int
    low: float
    high: float

    @classmethod
    def among(cls, results: Sequence[bool]) -> "Share":
        """With Wilson's 95% interval, which stays honest for few wakes and at 0 or all of them."""
        count, n = sum(results), len(results)
        if not n:
            return cls(0, 0, 0.0, 1.0)
        from scipy.stats import binomtest  # slow to import

        low, high = binomtest(count, n).proportion_ci(method="wilson")
        return cls(count, n, round(float(low), 3), round(float(high), 3))

    def __str__(self) -> str:
        return f"{self.count}/{self.of} ({self.low:.0%}-{self.high:.0%})" if self.of else "no wakes"


@dataclass(frozen=True)
class Tally:
    model: str
    shape: Shape
    wakes: int
    errors: int
    """Wakes that a fault ended. They are no part of the shares."""
    any_tool: Share
    wanted_tool: Share
    final_text: Share
    unforced: int
    """Wakes of the forced shape that the server did not force."""

    @classmethod
    def of(cls, model: str, shape: Shape, trials: Sequence[Trial]) -> "Tally":
        trials = [trial for trial in trials if trial.shape == shape]
        ran = [trial for trial in trials if trial.fault is None]
        return cls(
            model,
            shape,
            len(trials),
            len(trials) - len(ran),
            Share.among([bool(trial.tools) for trial in ran]),
            Share.among([trial.used_wanted for trial in ran]),
            Share.among([trial.ending in ("spoke", "refused") for trial in ran]),
            sum(trial.unforced for trial in ran),
        )


def _text_of(arguments: str) -> str:
    """Arguments that the limit cut short still hold the start of her text."""
    try:
        given = from_json(arguments, allow_partial="trailing-strings")
    except ValueError:
        return ""
    return str(given.get("text", "")) if isinstance(given, dict) else ""
