"""Channels that other people wrote, kept from stalling a turn or acting in the house."""

import asyncio
import inspect
import logging
import re
import threading
import weakref
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from importlib.metadata import EntryPoint, entry_points

from ajar.house import plugins
from ajar.house.channel import (
    TASTE_CHARACTERS,
    Broken,
    Channel,
    Contents,
    Empty,
    Item,
    NotConnected,
    Ready,
)
from ajar.house.errors import UsageError
from ajar.house.home import Home
from ajar.house.plugins import Plugin
from ajar.house.settings import Settings
from ajar.house.text import one_line, printable

log = logging.getLogger(__name__)

GROUP = "ajar.channels"
READ_SECONDS = 2.0
CANCEL_SECONDS = 30.0
MOST_ITEMS = 200
MOST_CHARACTERS = 1_000_000
# "none" is her answer when she wants no channel.
_NAME = re.compile(r"(?!none$)[a-z][a-z0-9_]{0,23}")


def guarded(channel: Channel) -> Channel:
    """The channel, with only its name, its words and a bounded `read`."""
    name, about = getattr(channel, "name", None), getattr(channel, "about", None)
    if not isinstance(name, str) or not _NAME.fullmatch(name):
        raise UsageError(
            "A channel's name must be one lower-case word of up to 24 characters, and not 'none'. "
            f"This one's is {name!r}."
        )
    if not isinstance(about, str) or not about.strip():
        raise UsageError(f"The channel {name} needs `about`: a few words on what it carries.")
    if not callable(getattr(channel, "read", None)):
        raise UsageError(f"The channel {name} needs a method `async def read(self)`.")
    return _Guarded(name, one_line(about, 100), channel)


def outside_channels(home: Home, settings: Settings, taken: Collection[str]) -> list[Channel]:
    """The installed channels. One that cannot be loaded is on the guide as broken."""
    found: dict[str, Channel] = {}
    for entry in sorted(entry_points(group=GROUP), key=lambda entry: entry.name):
        channel = _loaded(entry, Plugin.of(home, settings, entry.name))
        if channel.name in taken or channel.name in found or not _NAME.fullmatch(channel.name):
            log.warning("%s is left out: the name %r is not free.", entry.value, channel.name)
        else:
            found[channel.name] = channel
    return list(found.values())


class _Guarded:
    """Reads on a thread and loop of the channel's own, where blocking holds up nobody else."""

    def __init__(self, name: str, about: str, channel: Channel) -> None:
        self.name, self.about, self._channel = name, about, channel
        self._reading: Future[Contents] | None = None
        self._late = False
        self._loop = loop = asyncio.new_event_loop()
        threading.Thread(target=_run, args=[loop], name=f"channel {name}", daemon=True).start()
        weakref.finalize(self, loop.call_soon_threadsafe, loop.stop)

    async def read(self) -> Contents:
        if self._reading is None or self._reading.done():
            self._reading = asyncio.run_coroutine_threadsafe(_read(self._channel), self._loop)
            self._late = False
        reading = self._reading
        if not self._late:  # a read that has already missed one turn is not waited for again
            await asyncio.wait([asyncio.wrap_future(reading)], timeout=READ_SECONDS)
        if reading.done():
            return reading.result()
        self._late = True
        return Broken(f"It gave no answer in {READ_SECONDS:g} s.")


@dataclass(frozen=True)
class _Unloaded:
    name: str
    cause: str
    about = "a channel that could not be loaded"

    async def read(self) -> Contents:
        return Broken(self.cause)


def _run(loop: asyncio.AbstractEventLoop) -> None:
    loop.run_forever()
    loop.close()


def _loaded(entry: EntryPoint, plugin: Plugin) -> Channel:
    def make(kind: Callable[..., Channel]) -> Channel:
        return guarded(kind(plugin=plugin) if plugins.wants_plugin(kind) else kind())

    if not isinstance(loaded := plugins.loaded(entry, make), str):
        return loaded
    log.warning("The channel %s could not be loaded. %s", entry.value, loaded)
    return _Unloaded(entry.name.lower().replace("-", "_"), loaded)


async def _read(channel: Channel) -> Contents:
    try:
        async with asyncio.timeout(CANCEL_SECONDS):
            answer = channel.read()
            return _checked(await answer if inspect.isawaitable(answer) else answer)
    except BaseException as error:  # even sys.exit() is only this channel's failure
        log.debug("A channel from outside failed", exc_info=True)
        return Broken(plugins.described(error))


def _checked(answer: object) -> Contents:
    """A plain copy, without any moves."""
    match answer:
        case Ready(taste=str(taste), items=Sequence() as items):
            if len(items) > MOST_ITEMS:
                return Broken(f"It offered more than {MOST_ITEMS} items.")
            if not all(map(_is_item, items)):
                return Broken("Its items must each be an Item of text.")
            if sum(len(item.text) for item in items) > MOST_CHARACTERS:
                return Broken(f"It offered more than {MOST_CHARACTERS:,} characters.")
            copies = [
                Item(printable(i.text), one_line(i.source, 100), printable(i.key), i.from_member)
                for i in items
                if i.text.strip()
            ]
            return Ready(_line(taste), copies) if copies else Empty(_line(taste))
        case Empty(note=str(note)):
            return Empty(_line(note))
        case NotConnected(why=str(why)):
            return NotConnected(_line(why))
        case Broken(cause=str(cause)):
            return Broken(_line(cause))
    return Broken(
        "Its read() must return Ready(text, list of items), Empty, NotConnected or Broken. "
        f"It returned this {type(answer).__name__}."
    )


def _is_item(item: object) -> bool:
    match item:
        case Item(text=str(), source=str(), key=str(), from_member=bool()):
            return True
    return False


def _line(text: str) -> str:
    return one_line(text[: 100 * TASTE_CHARACTERS], TASTE_CHARACTERS)
