"""Lays a prompt out in tokens by the model's own chat template."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property, partial
from itertools import groupby
from typing import Any

import llama_cpp
from llama_cpp.llama_chat_format import Jinja2ChatFormatter

from ajar.engines.llama.weights import Weights
from ajar.house.prompts.prompt import Message, Prompt, Role

Lines = tuple[tuple[int, ...], ...]
"""Lines that all start at one position, so that none comes first and none sees another."""
Step = int | Lines

_SLOT = re.compile("\ue000(\\d+)\ue001")
_ANSWER = "\ue002"
_THOUGHT_OPENED = re.compile(r"<think>\s*\Z")
_THOUGHT_CLOSED = re.compile(r"(</think[\w:]*>|<channel\|>|<\|END_THINKING\|>)\s*\Z")


class Chat:
    def __init__(self, weights: Weights) -> None:
        self._weights = weights
        bos, eos = (
            llama_cpp.llama_vocab_bos(weights.vocab),
            llama_cpp.llama_vocab_eos(weights.vocab),
        )
        self._start = [bos] if llama_cpp.llama_vocab_get_add_bos(weights.vocab) else []
        self._template = Jinja2ChatFormatter(
            weights.chat_template,
            eos_token=weights.piece(eos, special=True).decode() if eos >= 0 else "",
            bos_token=weights.piece(bos, special=True).decode() if bos >= 0 else "",
        )

    def steps(
        self,
        prompt: Prompt,
        tools: Sequence[Mapping[str, object]] = (),
        spelled: Mapping[int, Sequence[int]] | None = None,
    ) -> list[Step]:
        """The prompt, up to where the answer goes on. A last assistant message opens the answer.

        The template sees only numbered slots. What fills them is tokenised apart, so no text in
        a message can become a control token or throw one of the template's switches.
        `spelled` gives the tokens of some messages, by index, in place of their text.
        """
        opening = prompt[-1] if prompt[-1].role == "assistant" else None
        frame = self.frame([m.role for m in (prompt[:-1] if opening else prompt)], tools)
        steps: list[Step] = []
        for n, piece in enumerate(_SLOT.split(frame)):
            if n % 2:
                steps += (spelled or {}).get(int(piece)) or self._content(prompt[int(piece)])
            else:
                steps += self._weights.marked(piece)
        if opening:
            steps += self._content(opening)
        return steps if steps[: len(self._start)] == self._start else [*self._start, *steps]

    def frame(self, roles: Sequence[Role], tools: Sequence[Mapping[str, object]] = ()) -> str:
        """The template's own text, round a numbered slot for each message."""
        slots = [{"role": role, "content": f"\ue000{n}\ue001"} for n, role in enumerate(roles)]
        if roles[0] == "system" and not self._has_system_role:
            first, second, *rest = slots
            slots = [second | {"content": f"{first['content']}\n\n{second['content']}"}, *rest]
        frame = self._render(slots, tools)
        if _THOUGHT_OPENED.search(frame):
            return f"{frame}</think>\n\n"
        if _THOUGHT_CLOSED.search(frame):
            return frame
        # Laid out as a past answer, hers begins after any channel or heading for reasoning.
        answered = self._render([*slots, {"role": "assistant", "content": _ANSWER}], tools)
        return answered.partition(_ANSWER)[0] if _ANSWER in answered else frame

    @cached_property
    def _has_system_role(self) -> bool:
        asked = [{"role": "system", "content": _ANSWER}, {"role": "user", "content": "?"}]
        with suppress(ValueError):
            return _ANSWER in self._render(asked, ())
        return False

    def _render(self, messages: Any, tools: Any) -> str:
        """Some templates take an empty list of tools for an offer, and some fail without one."""
        render = partial(self._template, messages=messages, enable_thinking=False)
        with suppress(TypeError):
            return render(tools=list(tools) or None).prompt
        try:
            return render(tools=list(tools)).prompt
        except TypeError as error:
            raise ValueError(error) from None

    def _content(self, message: Message) -> list[Step]:
        plain = self._weights.plain
        runs = [
            (k, list(run)) for k, run in groupby(message.blocks, lambda b: b.form == "unordered")
        ]
        steps: list[Step] = []
        for n, (unordered, blocks) in enumerate(runs):
            more = n + 1 < len(runs)
            if unordered and self._weights.is_recurrent:  # it can read only one line after another
                steps += plain("".join(f"{block}\n" for block in blocks) + "\n" * more)
            elif unordered:
                steps.append(tuple(sorted(tuple(plain(f"{block}\n")) for block in blocks)))
                steps += plain("\n" * more)
            else:
                steps += plain("\n\n".join(map(str, blocks)) + "\n\n" * more)
        return steps


def token_count(steps: list[Step]) -> int:
    return sum(1 if isinstance(step, int) else sum(map(len, step)) for step in steps)
