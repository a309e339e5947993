"""Prompts, which are made of blocks that each name their write path and their source."""

from dataclasses import dataclass, replace
from itertools import groupby
from typing import Literal, Protocol

from ajar.house.audit.record import HOUSE
from ajar.house.prompts.picture import Picture
from ajar.house.prompts.write_paths import WritePath
from ajar.house.text import head

Role = Literal["system", "user", "assistant", "tool"]
Form = Literal["plain", "quoted", "unordered"]


@dataclass(frozen=True)
class Block:
    path: WritePath
    source: str
    """Who wrote `text`. Like `lead`, it is never erased, so it holds no member's name."""
    text: str
    lead: str = ""
    """The house's words before it."""
    form: Form = "plain"
    """Outside text is `quoted`. A run of `unordered` blocks is a list in which none is first."""
    from_member: bool = False
    """It holds a member's message, or was written with one in view."""
    picture: Picture | None = None
    """It follows the text, and is not stored with it."""

    def __post_init__(self) -> None:
        if not isinstance(self.path, WritePath):
            raise TypeError(f"{self.path!r} is not a declared write path")

    def __str__(self) -> str:
        return rendered(self.text, self.lead, self.form)


@dataclass(frozen=True)
class Message:
    role: Role
    blocks: tuple[Block, ...]

    def __str__(self) -> str:
        return joined([(str(block), block.form) for block in self.blocks])


Prompt = tuple[Message, ...]


def system(*blocks: Block) -> Message:
    # Chat templates read switches such as /think out of the system message.
    if any(block.form != "plain" for block in blocks):
        raise ValueError("outside text does not belong in a system message")
    return Message("system", blocks)


def user(*blocks: Block) -> Message:
    return Message("user", blocks)


def assistant(*blocks: Block) -> Message:
    return Message("assistant", blocks)


def note(text: str) -> Block:
    """A few words of the house's own, which hold nothing from outside."""
    return Block(WritePath.FRAME, HOUSE, text)


class CountsTokens(Protocol):
    def count(self, text: str) -> int: ...


def cost(engine: CountsTokens, *blocks: Block) -> int:
    return sum(engine.count(f"{block}\n\n") for block in blocks) + picture_tokens(*blocks)


def picture_tokens(*blocks: Block) -> int:
    return sum(block.picture.tokens for block in blocks if block.picture)


def start_of(engine: CountsTokens, block: Block, tokens: int) -> Block:
    """As much of the block as fits, ending at a natural break."""
    text = head(block.text, lambda text: cost(engine, replace(block, text=text)) <= tokens)
    return replace(block, text=text)


# Stored prompts are shown again through these two, so they are part of the database's format.


def rendered(text: str, lead: str, form: Form) -> str:
    if form == "quoted":
        text = "".join(f"> {line}" for line in text.splitlines(keepends=True))
    return f"{lead}\n{text}" if lead else text


def joined(blocks: list[tuple[str, Form]]) -> str:
    runs = groupby(blocks, key=lambda block: block[1] == "unordered")
    return "\n\n".join(
        ("\n" if unordered else "\n\n").join(text for text, _ in run) for unordered, run in runs
    )
