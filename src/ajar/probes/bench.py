"""Times one deep cycle on our engine, then the same tokens on the baselines."""

import asyncio
import logging
import resource
import sys
import time
from dataclasses import dataclass, replace

from ajar.council import seats
from ajar.council.cycle.deep import deep_cycle
from ajar.council.nova import Nova
from ajar.engines.llama import baselines, kernels
from ajar.engines.llama.cores import cores
from ajar.engines.llama.engine import LlamaEngine
from ajar.house.errors import UsageError
from ajar.house.home import Home
from ajar.house.settings import Settings
from ajar.probes.scratch_house import scratch_nova

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Figures:
    model: str
    threads: int
    prompt_tokens: int
    output_tokens: int
    distinct_tokens: int
    ajar_seconds: float
    sequential_seconds: float
    peer_seconds: float | None
    roof_seconds: float
    """The distinct tokens at the rate at which a prompt is read."""
    peak_megabytes: int


@dataclass(frozen=True)
class Cycle:
    seconds: float
    stages: list[list[baselines.Work]]
    """The calls of one stage can run together."""
    prompt_rate: float

    @property
    def work(self) -> list[baselines.Work]:
        return [one for stage in self.stages for one in stage]

    @property
    def roof_seconds(self) -> float:
        return baselines.distinct_tokens(self.work) / self.prompt_rate


async def timed_cycle(nova: Nova) -> Cycle:
    engine = nova.executive
    assert isinstance(engine, LlamaEngine)
    recorders = {seat: baselines.Recorder(engine) for seat in seats.SEATS}
    recorded = {seat: replace(nova.seats[seat], engine=recorders[seat]) for seat in recorders}
    rate = await recorders[seats.EXECUTIVE].prompt_rate()
    began = time.perf_counter()
    await deep_cycle(replace(nova, seats=recorded), lambda: asyncio.sleep(0))
    seconds = time.perf_counter() - began
    together = (seats.VOICES, seats.INTEGRATORS, (seats.WEAVER,))
    stages = [[one for seat in stage for one in recorders[seat].work] for stage in together]
    return Cycle(seconds, stages + [[one] for one in recorders[seats.EXECUTIVE].work], rate)


async def bench(home: Home, settings: Settings, peer_url: str | None) -> Figures:
    name = seats.assign(settings)[seats.EXECUTIVE]
    if not settings.models[name].local:
        raise UsageError(f"bench needs a model in this process, and models.{name} is on a server.")
    async with scratch_nova(home, settings) as nova:
        engine = nova.executive
        assert isinstance(engine, LlamaEngine)
        if peer_url:
            await baselines.check_peer(peer_url, engine.base.file)
        log.info("A deep cycle on ajar's engine.")
        ours = await timed_cycle(nova)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss  # in bytes on macOS, else KiB

    work, threads = ours.work, settings.models[name].threads or cores()
    log.info("The same tokens, one seat after another.")
    with kernels.turned_off():
        sequential = baselines.one_after_another(engine.base.file, work, engine.context, threads)
    peer = None
    if peer_url:
        log.info("The same tokens, on the peer.")
        peer = round(await baselines.on_a_peer(peer_url, ours.stages), 2)
    return Figures(
        model=engine.base.file.name,
        threads=threads,
        prompt_tokens=sum(len(one.prompt) for one in work),
        output_tokens=sum(len(one.output) for one in work),
        distinct_tokens=baselines.distinct_tokens(work),
        ajar_seconds=round(ours.seconds, 2),
        sequential_seconds=round(sequential, 2),
        peer_seconds=peer,
        roof_seconds=round(ours.roof_seconds, 2),
        peak_megabytes=round(peak * (1 if sys.platform == "darwin" else 1024) / 1e6),
    )
