"""`ajar publish`: the public audit, the wiring and her diary."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from ajar.commands.common import command, opened, print_text
from ajar.house.errors import AjarError

app = typer.Typer()


@command(app)
async def publish(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Made if it is missing.")],
) -> None:
    """Write the public audit, the wiring and her diary, as a static site."""
    from ajar.pages import account, site
    from ajar.pages.folder import check, write

    check(folder, site.PAGES)  # now, since an old record takes minutes to verify
    async with opened() as (home, settings, db), db.read() as tx:
        found = await account.gather(tx, home, settings)
    write(folder, site.render(found))
    print_text(f"Wrote {', '.join(site.PAGES)} in {folder}.")
    print_text(f"Does this house keep its word? {found.answer}")
    if home.folder.resolve().is_relative_to(folder.resolve()):
        print(
            "That folder holds the house's letters and secrets. Do not serve it.", file=sys.stderr
        )
    if found.tampered:
        raise AjarError(f"{found.tampered} The pages say so.")
