"""What keeps a house running for months: its service, its backups and its checks on itself."""

import shutil
from dataclasses import replace
from functools import partial

from ajar.council.nova import Nova
from ajar.features.feature import Feature, Running, Task
from ajar.house.audit import alarms
from ajar.house.errors import AjarError
from ajar.house.home import Home
from ajar.upkeep import service, watchdog

DAY = 24 * 3600
AGAIN_SECONDS = 900
SPARE_BYTES = 200_000_000

_ALARM = "knock:"


def tasks(house: Running) -> dict[str, Task]:
    return {
        "The watchdog": partial(watchdog.reassure, house.db, house.door_loop),
        "The daily check": partial(check_daily, house.home, replace(house.nova, db=house.db)),
        "Trimming the log": partial(service.trim_log, house.home),
    }


async def check_daily(home: Home, nova: Nova) -> float:
    """A check that finds nothing wrong writes nothing."""
    from ajar.upkeep.health_check import check_channels

    failed = {one.check: one.detail for one in await check_channels(nova) if not one.ok}
    try:
        await _disk(home)
    except AjarError as error:
        failed["disk"] = str(error)
    async with nova.db.write() as tx:
        for alarm in await alarms.sounding(tx):
            if alarm.cause.startswith(_ALARM) and alarm.cause.removeprefix(_ALARM) not in failed:
                await alarms.clear(tx, alarm.cause)
        for name, detail in failed.items():
            await alarms.sound(tx, _ALARM + name, f"The house checked {name}. {detail}")
    return AGAIN_SECONDS if failed else DAY


async def _disk(home: Home) -> str:
    """An erasure rewrites the database, through its log and a temporary file."""
    file = home.database_file
    needed = SPARE_BYTES + 2 * (file.stat().st_size if file.exists() else 0)
    free = shutil.disk_usage(home.folder).free
    told = f"{free / 1e9:.1f} GB are free."
    if free < needed:
        raise AjarError(f"{told} The house wants {needed / 1e9:.1f} GB. Free some space.")
    return told


async def _service(home: Home) -> str:
    unit = service.service_of(home)
    if not unit.file.exists():
        return "Until you run `ajar service install`, the house will not survive a reboot."
    if wrong := service.shortcoming(unit):
        raise AjarError(
            f"{wrong}. The house will not survive a reboot. Run `ajar service install`."
        )
    if not service.is_running(home):
        logs = " ".join(unit.logs)
        raise AjarError(f"It is installed, but the house is not running. Its log says why: {logs}")
    return f"{unit.file.name} is enabled, and the house is running."


FEATURE = Feature(
    tasks=tasks,
    checks=lambda home, _: {"disk": partial(_disk, home), "service": partial(_service, home)},
    commands=["keeping.init", "keeping.doctor", "keeping.service", "keeping.backup"],
)
