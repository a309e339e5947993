"""Her clock: turns and cycles as they fall due. Nothing piles up and nothing is replayed."""

import asyncio

from ajar.council.cycle import cycles
from ajar.council.cycle.deep import deep_cycle, end_cycle
from ajar.council.nova import Nova
from ajar.council.oversight import force
from ajar.council.pace import Pace
from ajar.council.turn import turns
from ajar.council.turn.ending import end_turn
from ajar.council.turn.steering import steering_turn
from ajar.engines.engine import going_first
from ajar.house.privacy import forgetting
from ajar.house.threads import first_of

POLL_SECONDS = 1.0


async def end_the_unended(nova: Nova) -> None:
    """Ends whatever a kill, a stop or a full disk left open."""
    async with nova.db.read() as tx:
        open_turns, open_cycles = await turns.unended(tx), await cycles.unended(tx)
    for turn in open_turns:
        await end_turn(nova, turn)
    for cycle in open_cycles:
        await end_cycle(nova, cycle)


class Rhythm:
    """Runs until cancelled, or until it has made `turns` turns or `cycles` cycles."""

    def __init__(self, nova: Nova, turns: int | None = None, cycles: int | None = None) -> None:
        self._nova, self._clock = nova, nova.db.clock
        rhythm = nova.settings.rhythm
        self._turns = Pace(nova.db, "turn", "steering_seconds", rhythm.steering_seconds)
        self._cycles = Pace(nova.db, "cycle", "deep_seconds", rhythm.deep_seconds)
        self._turns_left, self._cycles_left = turns, cycles
        self._turning = asyncio.Lock()

    async def run(self) -> None:
        await end_the_unended(self._nova)
        async with self._nova.db.read() as tx:
            self._turns.resume(await turns.last_began(tx))
            self._cycles.resume(await cycles.last_began(tx))
        try:
            while not self._finished:
                await self._beat()
        except ExceptionGroup as errors:  # of the seats that spoke together
            raise first_of(errors) from None

    @property
    def _finished(self) -> bool:
        return 0 in (self._turns_left, self._cycles_left)

    async def _beat(self) -> None:
        await self._clock.sleep(min(self._turns.seconds_left, self._cycles.seconds_left))
        await forgetting.made_way(self._nova.db)
        await self._between_stages()
        if not self._finished and self._cycles.seconds_left <= 0:
            async with self._cycles.timing(), asyncio.TaskGroup() as group:
                cycle = group.create_task(deep_cycle(self._nova, self._between_stages))
                await self._turn_beside(cycle)
            if self._cycles_left is not None:
                self._cycles_left -= 1

    async def _turn_beside(self, cycle: asyncio.Task[int]) -> None:
        """Turns that fall due while seats are speaking."""
        while (await asyncio.wait([cycle], timeout=POLL_SECONDS))[1]:
            async with self._turning:
                if self._turns.seconds_left <= 0 and not await self._paused():
                    await self._turn_if_due()

    async def _between_stages(self) -> None:
        """No seat is speaking, so a pause can begin here."""
        async with self._turning:
            await self._sit_out_a_pause()
            if await self._turn_if_due():
                await self._sit_out_a_pause()  # one that began during the turn

    async def _turn_if_due(self) -> bool:
        if self._finished or self._turns.seconds_left > 0:
            return False
        async with self._turns.timing():
            with going_first():
                await steering_turn(self._nova)
        if self._turns_left is not None:
            self._turns_left -= 1
        return True

    async def _sit_out_a_pause(self) -> None:
        began = self._clock.elapsed()
        while not self._finished and await self._paused():
            async with self._nova.db.read() as tx:
                held_up = await forgetting.waiting(tx)
            if held_up:  # by a cycle that the pause has left open
                await end_the_unended(self._nova)
            await self._clock.wait(POLL_SECONDS)
        self._cycles.leave_out(self._clock.elapsed() - began)

    async def _paused(self) -> bool:
        async with self._nova.db.read() as tx:
            return await force.paused_by(tx) is not None
