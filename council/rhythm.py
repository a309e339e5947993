"""Her clock: turns and cycles as they fall due. Nothing piles up and nothing is replayed."""

from ajar.council.cycle import cycles
from ajar.council.cycle.deep import deep_cycle, end_cycle
from ajar.council.nova import Nova
from ajar.council.oversight import force
from ajar.council.turn import turns
from ajar.council.turn.ending import end_turn
from ajar.council.turn.steering import steering_turn
from ajar.house.privacy import forgetting

PAUSE_POLL_SECONDS = 1.0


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
        self._nova = nova
        self._clock = nova.db.clock
        self._rhythm = nova.settings.rhythm
        self._turns_left = turns
        self._cycles_left = cycles
        self._next_turn = self._next_cycle = 0.0

    async def run(self) -> None:
        await self._resume()
        try:
            while not self._finished:
                await self._beat()
        except ExceptionGroup as errors:  # of the seats that spoke together
            raise errors.exceptions[0] from None

    @property
    def _finished(self) -> bool:
        return 0 in (self._turns_left, self._cycles_left)

    async def _resume(self) -> None:
        """A restart neither hurries her nor makes her wait more than one interval."""
        await end_the_unended(self._nova)
        async with self._nova.db.read() as tx:
            turn, cycle = await turns.last_began(tx), await cycles.last_began(tx)
        self._next_turn = self._due(turn, self._rhythm.steering_seconds)
        self._next_cycle = self._due(cycle, self._rhythm.deep_seconds)

    def _due(self, last: float | None, interval: float) -> float:
        left = 0 if last is None else last + interval - self._clock.now()
        return self._clock.elapsed() + min(max(left, 0), interval)

    async def _beat(self) -> None:
        await self._clock.sleep(min(self._next_turn, self._next_cycle) - self._clock.elapsed())
        await forgetting.made_way(self._nova.db)
        await self._turn_if_due()
        if not self._finished and self._clock.elapsed() >= self._next_cycle:
            self._next_cycle = self._clock.elapsed() + self._rhythm.deep_seconds
            await deep_cycle(self._nova, self._turn_if_due)
            if self._cycles_left is not None:
                self._cycles_left -= 1

    async def _turn_if_due(self) -> None:
        await self._sit_out_a_pause()
        if not self._finished and self._clock.elapsed() >= self._next_turn:
            self._next_turn = self._clock.elapsed() + self._rhythm.steering_seconds
            await steering_turn(self._nova)
            if self._turns_left is not None:
                self._turns_left -= 1
            await self._sit_out_a_pause()  # one that began during the turn holds the next stage

    async def _sit_out_a_pause(self) -> None:
        while not self._finished and await self._paused():
            async with self._nova.db.read() as tx:
                held_up = await forgetting.waiting(tx)
            if held_up:  # by a cycle that the pause has left open
                await end_the_unended(self._nova)
            await self._clock.wait(PAUSE_POLL_SECONDS)

    async def _paused(self) -> bool:
        async with self._nova.db.read() as tx:
            return await force.paused_by(tx) is not None
