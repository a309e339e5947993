"""Packs a prompt's layout into about two bytes a block.

It is a run of LEB128 numbers. The first is the highest block id. After it, 0 to 3 begin a message
with that one of `ROLES`. Any other is a block: 4 + 2n for the id n, and 5 + 2n for the id that is
n below the highest. The house's wording is old and the rest is mostly new, so n is small.
"""

from collections.abc import Iterable, Iterator

from ajar.house.prompts.prompt import Role

Layout = list[tuple[Role, list[int]]]
"""A stored prompt: each message's role and the ids of its blocks."""

ROLES: tuple[Role, ...] = ("system", "user", "assistant", "tool")


def ids_in(layout: Layout) -> list[int]:
    return [id_ for _, message in layout for id_ in message]


def pack(layout: Layout) -> bytes:
    highest = max(ids_in(layout), default=0)
    numbers = [highest]
    for role, ids in layout:
        numbers.append(ROLES.index(role))
        numbers += [len(ROLES) + min(2 * id_, 2 * (highest - id_) + 1) for id_ in ids]
    return bytes(_written(numbers))


def unpack(packed: bytes) -> Layout:
    """Raises `ValueError` if it is no layout."""
    highest, *numbers = _read(packed)
    layout: Layout = []
    for number in numbers:
        if number < len(ROLES):
            layout.append((ROLES[number], []))
        elif layout:
            n, from_highest = divmod(number - len(ROLES), 2)
            layout[-1][1].append(highest - n if from_highest else n)
        else:
            raise ValueError("a block comes before any message")
    return layout


def _written(numbers: Iterable[int]) -> Iterator[int]:
    for number in numbers:
        rest = number
        while rest > 0x7F:
            yield rest & 0x7F | 0x80
            rest >>= 7
        yield rest


def _read(packed: bytes) -> Iterator[int]:
    number = shift = 0
    for byte in packed:
        number |= (byte & 0x7F) << shift
        shift += 7
        if byte < 0x80:
            yield number
            number = shift = 0
    if shift:
        raise ValueError("the last number is cut short")
