"""Runs the wake probes: written down and hashed first, then each wake in a fresh scratch house."""

import asyncio
import hashlib
import json
import tempfile
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from ajar.engines.caller import Model
from ajar.engines.loading import loaded, model_files
from ajar.features import residents
from ajar.features.feature import Context
from ajar.house.audit import record, spend
from ajar.house.clock import Clock, iso
from ajar.house.database import Database
from ajar.house.errors import UsageError
from ajar.house.home import Home
from ajar.house.settings import Settings
from ajar.house.settings.discord import DiscordSettings
from ajar.house.settings.models import ModelSettings
from ajar.house.settings.residents import ResidentSettings
from ajar.house.text import one_line
from ajar.probes.wake_shape import (
    ANSWER_TOKENS,
    PROBES,
    SHAPES,
    STEPS,
    Arm,
    Probe,
    Shape,
    Tally,
    Trial,
)
from ajar.residents import room
from ajar.residents.wake import wake
from ajar.startup.setup_changes import wording

AT_ONCE = 12
"""Wakes on a model that is not paid for. A local one decodes them in one batch."""


@dataclass(frozen=True)
class Findings:
    hash: str
    file: Path
    """What was written down beforehand. The trials are beside it."""
    tallies: list[Tally]
    errors: list[str]


class _Stopped(Clock):
    """Every wake of a probe reads the same time, and so the same prompt."""

    def __init__(self, at: float) -> None:
        self._at = at

    def now(self) -> float:
        return self._at


async def sweep(
    home: Home, settings: Settings, db: Database, names: Sequence[str], repeats: int
) -> Findings:
    """Each probe `repeats` times in each shape, on each model in turn."""
    models = {name: _section(settings, name) for name in names}
    settings = settings.model_copy(update={"models": models})
    digest, file = await _write_down(home, db, models, repeats)
    trials: dict[str, list[Trial]] = {}
    for name in models:
        files = await asyncio.to_thread(model_files, home, settings, [name])
        async with loaded(home, settings, [name], files, db.clock) as running:
            trials[name] = await _trials(db, running[name], repeats)
        so_far = {model: list(map(asdict, made)) for model, made in trials.items()}
        file.with_suffix(".trials.json").write_text(json.dumps(so_far, indent=2), "utf-8")
    tallies = [Tally.of(name, shape, made) for name, made in trials.items() for shape in SHAPES]
    async with db.write() as tx:
        facts = {"event": "ran", "sha256": digest, "tallies": list(map(asdict, tallies))}
        await record.append(tx, record.Kind.PROBE, record.HOUSE, facts)
    errors = [f"{name}: {t.fault}" for name, made in trials.items() for t in made if t.fault]
    return Findings(digest, file, tallies, list(dict.fromkeys(errors)))


def _section(settings: Settings, name: str) -> ModelSettings:
    """A `[models.NAME]`, or a repository to run as the default model is run."""
    if name in settings.models:
        return settings.models[name]
    like = settings.models["default"].model_dump(include={"threads", "gpu_layers"})
    try:
        return ModelSettings(repo=name, **like)
    except ValueError:
        raise UsageError(
            f"{one_line(name, 60)} is neither a repository, such as owner/name, nor one of the "
            f"models in ajar.toml: {', '.join(settings.models)}."
        ) from None


async def _write_down(
    home: Home, db: Database, models: dict[str, ModelSettings], repeats: int
) -> tuple[str, Path]:
    plan = {
        "probes": list(map(asdict, PROBES)),
        "shapes": SHAPES,
        "repeats": repeats,
        "steps_per_wake": STEPS,
        "answer_tokens": ANSWER_TOKENS,
        "wording": wording(None, "residents"),
        "models": {name: model.model_dump(exclude_none=True) for name, model in models.items()},
        "counted": ["any_tool", "wanted_tool", "final_text"],
        "at": iso(db.clock.now()),
    }
    text = json.dumps(plan, indent=2).encode()
    digest = hashlib.sha256(text).hexdigest()
    file = home.folder / "probes" / f"{digest[:12]}.json"
    file.parent.mkdir(exist_ok=True)
    file.write_bytes(text)
    async with db.write() as tx:
        facts = {"event": "written", "sha256": digest}
        await record.append(tx, record.Kind.PROBE, record.HOUSE, facts)
    return digest, file


async def _trials(db: Database, model: Model, repeats: int) -> list[Trial]:
    # One at a time on a paid model, so that each wake sees what the last one spent.
    turns, clock = (
        asyncio.Semaphore(1 if model.settings.prices else AT_ONCE),
        _Stopped(db.clock.now()),
    )

    async def trial(probe: Probe, shape: Shape) -> Trial:
        async with turns:
            with tempfile.TemporaryDirectory(prefix="ajar-probe-") as folder:
                return await _trial(db, Home(Path(folder)), clock, model, probe, shape)

    trials = []
    for shape in SHAPES:
        trials += await asyncio.gather(*(trial(p, shape) for p in PROBES for _ in range(repeats)))
    return trials


async def _trial(
    real: Database, scratch: Home, clock: Clock, model: Model, probe: Probe, shape: Shape
) -> Trial:
    section = ResidentSettings(steps_per_wake=STEPS)
    settings = Settings(residents={"sage": section}, discord=DiscordSettings(shared_channel_id=1))
    library = scratch.resolve(section.folders[0])
    library.mkdir()
    for name, text in probe.files.items():
        (library / name).write_text(text, "utf-8")
    async with (
        Database.open(scratch.database_file, clock) as db,
        spend.charged_to(real, db, model.name),
    ):
        if probe.message:
            async with db.write() as tx:
                await room.hear(
                    tx, room.Said("probe", "probe", "Ada", tx.now, probe.message, "sage")
                )
        sage = residents.resident(
            Context(scratch, settings, db, {settings.residents["sage"].model: model}), "sage"
        )
        arm = Arm(sage.stepper, shape)
        ended = await wake(replace(sage, stepper=arm), "operator", probe.said)
    return Trial.of(probe, shape, ended, arm.unforced)
