"""Reads one order from standard input, and reports on standard output until it is done."""

import os
import sys
import threading

from ajar.house.errors import AjarError
from ajar.house.text import one_line
from ajar.learner.adapters import digest_of
from ajar.learner.order import Done, Order, Progress, Report, Stopped


def main() -> None:
    # Whatever a library prints must not be taken for a report.
    reports = os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(2, 1)

    def tell(report: Report) -> None:
        print(report.model_dump_json(), file=reports, flush=True)

    order = Order.model_validate_json(sys.stdin.buffer.readline())
    threading.Thread(target=_end_with_the_house, daemon=True).start()
    tell(Progress(stage="Loading", done=0, total=1))
    import torch

    from ajar.learner.trainer.training import train

    try:
        base = digest_of(order.source.gguf)
        before, after = train(order, tell)
        tell(Done(base_sha256=base, before=before, after=after))
    except (MemoryError, torch.OutOfMemoryError):
        tell(Stopped(event="put off", cause="it ran out of memory"))
    except AjarError as error:
        tell(Stopped(event="failed", cause=str(error)))
    except Exception as error:
        tell(Stopped(event="failed", cause=one_line(f"{type(error).__name__}: {error}", 200)))


def _end_with_the_house() -> None:
    """Standard input closes however the process that started this one ends."""
    os.read(0, 1)
    os._exit(1)


if __name__ == "__main__":
    main()
