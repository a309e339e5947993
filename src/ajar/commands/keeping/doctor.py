"""`ajar doctor`."""

from dataclasses import asdict
from typing import TYPE_CHECKING

import typer

from ajar.commands.common import Json, chosen_home, command, print_json, print_table
from ajar.house.errors import AjarError

if TYPE_CHECKING:
    from ajar.upkeep.health_check import Finding

app = typer.Typer()


@command(app)
async def doctor(as_json: Json = False) -> None:
    """Knock on every door, and check the models, Discord, the disk and the service."""
    from ajar.startup.doctor import examine

    report(await examine(chosen_home()), as_json)


def report(checks: list["Finding"], as_json: bool) -> None:
    if as_json:
        print_json([asdict(check) for check in checks])
    else:
        print_table(
            ("Check", "", "Found"), ((c.check, "ok" if c.ok else "FAIL", c.detail) for c in checks)
        )
    if failed := [check.check for check in checks if not check.ok]:
        raise AjarError(f"Failed: {', '.join(failed)}.")
