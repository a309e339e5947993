"""`doorstep`: where an adapter baked from her own words waits. Only her move seats it."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from ajar.engines.adapters import Adaptable, Adapter
from ajar.house.audit import alarms, record
from ajar.house.channel import Broken, Contents, Empty, Item, Ready
from ajar.house.clock import spoken
from ajar.house.database import Database, Transaction
from ajar.house.errors import AjarError
from ajar.house.home import Home
from ajar.learner import adapters, seating
from ajar.learner.adapters import Baked
from ajar.learner.seating import Choice, Option

ALARM = "adapter"


@dataclass
class Doorstep:
    db: Database
    home: Home
    owner: str
    engines: Sequence[Adaptable]
    """Those of her seats that run on the executive's weights."""
    cannot_bake: str | None
    name = "doorstep"
    about = "the adapter that the learner bakes by training on your words, to change your weights"

    def __post_init__(self) -> None:
        self._base = self.engines[0].base.sha256 if self.engines else None
        self._shown: dict[str, Option] | None = None

    async def restore(self) -> None:
        """Seats what she last chose. If that fails she runs on the base, and her choice is kept."""
        async with self.db.read() as tx:
            choice = await seating.chosen(tx)
        try:
            await self._seat(choice)
            failure = None
        except AjarError as error:
            failure = f"{self.owner} runs without the adapter that she chose: {error}."
        async with self.db.write() as tx:
            if choice:
                event = "not restored" if failure else "restored"
                await seating.report(tx, record.HOUSE, event, self._reported())
            await (alarms.sound(tx, ALARM, failure) if failure else alarms.clear(tx, ALARM))

    async def read(self) -> Contents:
        async with self.db.read() as tx:
            choice, newest = await seating.chosen(tx), await adapters.newest(tx)
            setback = await adapters.setback(tx)
        worn, waiting, flaw = await self._sort(choice, newest)
        self._shown = self._options(choice, worn, waiting)
        moves = {verb: option.meaning for verb, option in self._shown.items()}

        states = []
        if waiting:
            how = "It can go on once you shed the other." if worn else "It is not on."
            states.append((waiting, f"Adapter {waiting.id} waits. {how}"))
        if worn:
            strength = f"{worn.strength:.0%} strength"
            states.append((worn.adapter, f"Adapter {worn.adapter.id} is on, at {strength}."))
        elif choice:
            lost = f"Adapter {choice.adapter.id}, which you chose, could not be put on."
            states.append((choice.adapter, lost))
        notes = [
            flaw and f"Not usable: {flaw}.",
            f"Nothing can be baked: {self.cannot_bake}." if self.cannot_bake else setback,
        ]
        told = " ".join(filter(None, [state for _, state in states] + notes))
        if states:
            return Ready(told, [_card(*state) for state in states], moves)
        # One that is left from an earlier model is of no use, but nothing is wrong with it.
        damaged = flaw and newest and newest.base_sha256 == self._base
        return Broken(told) if damaged else Empty(told)

    async def act(self, tx: Transaction, verb: str, turn: int) -> None:
        # What she was shown, though a bake may have ended since. A restart loses that.
        options = self._shown
        if options is None:
            choice = await seating.chosen(tx)
            worn, waiting, _ = await self._sort(choice, await adapters.newest(tx))
            options = self._options(choice, worn, waiting)
        if verb not in options:
            raise AjarError("there is no adapter on which that could be done")
        if verb != "HOLD":
            await seating.choose(tx, turn, options[verb].leads_to)
            await self._seat(options[verb].leads_to)
            await alarms.clear(tx, ALARM)
        await seating.report(tx, self.owner, verb.lower(), self._reported(), turn)

    async def _sort(
        self, choice: Choice | None, newest: Baked | None
    ) -> tuple[Choice | None, Baked | None, str | None]:
        """What is really on, what could be put on, and why the newest could not."""
        worn = choice if self._reported() else None
        if newest is None or (worn and worn.adapter.id == newest.id):
            return worn, None, None
        flaw = await self._flaw(newest)
        return worn, None if flaw else newest, flaw

    @staticmethod
    def _options(
        choice: Choice | None, worn: Choice | None, waiting: Baked | None
    ) -> dict[str, Option]:
        options = seating.options(worn, waiting)
        if choice and not worn:  # or it would come back unasked when it can be loaded again
            options["SHED"] = Option("give up the adapter that could not be put on", None)
        return options

    async def _seat(self, choice: Choice | None) -> None:
        adapter = None
        if choice:
            if flaw := await self._flaw(choice.adapter):
                raise AjarError(flaw)
            sha256 = choice.adapter.sha256
            adapter = Adapter(adapters.file_of(self.home, sha256), sha256, choice.strength)
        for engine in self.engines:
            await engine.seat(adapter)

    async def _flaw(self, baked: Baked) -> str | None:
        return await asyncio.to_thread(baked.flaw, self.home, self._base)

    def _reported(self) -> dict[str, object] | None:
        seated = self.engines[0].seated if self.engines else None
        return seated.described() if seated else None


def _card(baked: Baked, state: str) -> Item:
    text = f"{state} It was baked on {spoken(baked.at)}.\n{baked.card.text()}"
    return Item(text, adapters.LEARNER, f"adapter {baked.id}")
