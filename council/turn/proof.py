"""Whether a model has shown that its dial follows its words.

A server picks its own move from a list. A local model's move is inferred from its odds, and with a
weak model that inference is often wrong, so it makes no lasting move until it has shown better.
"""

from ajar.council.nova import Nova
from ajar.council.seats import EXECUTIVE
from ajar.engines.adapters import Adaptable
from ajar.engines.engine import Engine
from ajar.house.audit import alarms, record
from ajar.house.database import Transaction
from ajar.house.settings.models import DEFAULT_REPO

ALARM = "unproven-dial"
CURE = (
    "Her model has not shown that its dial follows her words, so she can make no lasting move, "
    "such as MUTE or DEEPEN. Run `ajar probe dial` to try it, or give the executive's seat to "
    f"{DEFAULT_REPO} or to a server."
)


async def is_proven(nova: Nova) -> bool:
    """The latest probe of her weights decides. With none, only the default model is proven."""
    if not nova.executive.weighs:
        return True
    async with nova.db.read() as tx:
        probes = await record.entries(tx, kind=record.Kind.PROBE, limit=-1)
    weights = _weights(nova.executive)
    results = (probe.facts for probe in probes if probe.facts["event"] == "dial")
    measured = nova.seats[EXECUTIVE].settings.repo == DEFAULT_REPO
    return next((result["passed"] for result in results if result["weights"] == weights), measured)


async def note_probe(tx: Transaction, engine: Engine, *, passed: bool) -> None:
    facts = {"event": "dial", "weights": _weights(engine), "passed": passed}
    await record.append(tx, record.Kind.PROBE, record.HOUSE, facts)
    if passed:
        await alarms.clear(tx, ALARM)


def _weights(engine: Engine) -> str | None:
    return engine.base.sha256 if isinstance(engine, Adaptable) else None
