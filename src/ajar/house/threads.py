"""Runs work on a thread of its own, and lets an event loop wait for it."""

import asyncio
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, TypeVar

T = TypeVar("T")


async def detached(work: Callable[[], T], name: str) -> T:
    """Unlike `asyncio.to_thread`, it does not hold up the process's exit once cancelled."""
    done: Future[T] = Future()
    done.set_running_or_notify_cancel()

    def run() -> None:
        try:
            done.set_result(work())
        except BaseException as error:
            done.set_exception(error)

    threading.Thread(target=run, name=name, daemon=True).start()
    return await asyncio.wrap_future(done)


async def on_its_own_loop(work: Coroutine[Any, Any, None], name: str) -> None:
    """Cancelling this cancels `work`, and waits until it has cleaned up."""
    loop = asyncio.new_event_loop()
    task = loop.create_task(work)

    def run() -> None:
        with asyncio.Runner(loop_factory=lambda: loop) as runner:
            runner.run(asyncio.wait([task]))

    thread = asyncio.create_task(detached(run, name))
    try:
        await asyncio.shield(thread)
    except asyncio.CancelledError:
        with suppress(RuntimeError):  # its loop has just closed
            loop.call_soon_threadsafe(task.cancel)
        await thread
        raise
    task.result()


def first_of(error: Exception) -> Exception:
    """The error itself, or the first one in a group of any depth."""
    return first_of(error.exceptions[0]) if isinstance(error, ExceptionGroup) else error


async def until_one_ends(*work: Coroutine[Any, Any, object]) -> None:
    """Cancels the others, and waits for them. The first one's error is raised as it is."""
    tasks = [asyncio.create_task(one) for one in work]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
    for task in done:
        task.result()
