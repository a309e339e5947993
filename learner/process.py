"""Runs the trainer in a process that gives way to the house, and never outlives it."""

import asyncio
import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from enum import Enum, auto
from pathlib import Path

from ajar.house.text import one_line
from ajar.learner import memory
from ajar.learner.order import REPORT, Done, Order, Progress, Stopped

EXIT_SECONDS = 5
LOOK_SECONDS = 0.1

_ENVIRONMENT = {
    "HF_HUB_OFFLINE": "1",
    "HF_HUB_DISABLE_PROGRESS_BARS": "1",
    # A thread that spins while its partner is descheduled wastes what little CPU is left.
    "OMP_WAIT_POLICY": "PASSIVE",
}


class Priority(Enum):
    """Linux shares the CPU among sessions first (autogroups), and only then by priority."""

    NORMAL = auto()
    BELOW_THIS_PROCESS = auto()
    """It stays in this session, where it runs only on a core that the house leaves idle."""
    BELOW_OTHER_SESSIONS = auto()
    """It gets a session of its own, which can be lowered without lowering a user's terminal."""


async def run(order: Order, priority: Priority, show: Callable[[Progress], None]) -> Done | Stopped:
    apart = priority is Priority.BELOW_OTHER_SESSIONS
    log = order.target / "trainer.log"
    with log.open("wb") as complaints:
        trainer = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", "ajar.learner.trainer"),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=complaints,
            env=os.environ | _ENVIRONMENT,
            # Either way, Ctrl-C reaches only this process, which then ends that one.
            start_new_session=apart,
            process_group=None if apart else 0,
        )
    assert trainer.stdin and trainer.stdout
    guard = asyncio.create_task(_end_when_memory_is_short(trainer))
    try:
        # It starts no thread until it has its order, so all of them inherit this.
        _give_way(trainer.pid, priority)
        trainer.stdin.write(f"{order.model_dump_json()}\n".encode())
        async for line in trainer.stdout:
            if not line.endswith(b"\n"):
                break
            report = REPORT.validate_json(line)
            if not isinstance(report, Progress):
                return report
            show(report)
        status = await trainer.wait()
        return guard.result() if guard.done() else _ended_early(status, log)
    finally:
        guard.cancel()
        trainer.stdin.close()
        with suppress(ProcessLookupError):
            trainer.kill()
        # Even dying takes CPU, of which it may get very little.
        with suppress(TimeoutError):
            await asyncio.wait_for(trainer.wait(), EXIT_SECONDS)


async def _end_when_memory_is_short(trainer: asyncio.subprocess.Process) -> Stopped:
    """The estimate may be wrong, and other programs may grow."""
    while (free := memory.free(trainer.pid)) >= memory.SPARE_BYTES:  # noqa: ASYNC110
        await asyncio.sleep(LOOK_SECONDS)
    with suppress(ProcessLookupError):
        trainer.kill()
    cause = f"it was stopped when only {free / 1e9:.1f} GB of memory were left"
    return Stopped(event="put off", cause=cause)


def _give_way(pid: int, priority: Priority) -> None:
    # If memory does run out, the kernel is to kill the bake and not the house.
    _set_in_proc(pid, "oom_score_adj", 1000)
    if priority is Priority.NORMAL:
        return
    if priority is Priority.BELOW_OTHER_SESSIONS:
        _set_in_proc(pid, "autogroup", 19)
    with suppress(OSError):
        os.setpriority(os.PRIO_PROCESS, pid, 19)
        if hasattr(os, "SCHED_IDLE"):
            os.sched_setscheduler(pid, os.SCHED_IDLE, os.sched_param(0))


def _set_in_proc(pid: int, name: str, value: int) -> None:
    with suppress(OSError):  # only Linux has these
        Path(f"/proc/{pid}/{name}").write_text(str(value))


def _ended_early(status: int, log: Path) -> Stopped:
    if status == -signal.SIGTERM:  # as a service manager stops every process of the house
        return Stopped(event="put off", cause="it was stopped")
    if status == -signal.SIGKILL:
        return Stopped(event="failed", cause="it was killed, perhaps for lack of memory")
    last_words = log.read_text("utf-8", "replace").strip().rpartition("\n")[2]
    cause = f"its process ended with status {status}. {one_line(last_words, 200)}"
    return Stopped(event="failed", cause=cause.rstrip(". "))
