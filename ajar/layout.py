"""Records at each start how the house is really wired. All of it is public."""

from pathlib import Path

from ajar.running import Running
from council.nova import Nova
from engines.adapters import Adaptable
from engines.caller import Model
from house import record
from house.database import Transaction


async def note_start(tx: Transaction, running: Running, nova: Nova) -> int:
    settings = running.settings
    facts = {
        "name": nova.name,
        "seats": {seat: model.name for seat, model in nova.seats.items()},
        "models": {name: _described(model) for name, model in running.models.items()},
        "channels": sorted(channel.name for channel in nova.channels),
        "rhythm": settings.rhythm.model_dump(),
        "door": "discord" if running.home.secret("DISCORD_TOKEN") else "terminal",
    }
    return await record.append(tx, record.Kind.START, record.HOUSE, facts)


def _described(model: Model) -> dict[str, object]:
    """With no path and no address, which would say where the operator lives."""
    settings, engine = model.settings, model.engine
    if isinstance(engine, Adaptable):
        name = settings.repo or Path(str(settings.path)).name
        return {"model": name, "runs": "in process", "sha256": engine.base.sha256}
    runs = "at Anthropic" if settings.api == "anthropic" else "on a server"
    return {"model": settings.name, "runs": runs}
