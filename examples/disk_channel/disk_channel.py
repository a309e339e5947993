"""A channel that tells her how full the disk is."""

import shutil
from pathlib import Path

from ajar import Item, Ready


class Disk:
    name = "disk"
    about = "how full this computer's disk is"

    async def read(self) -> Ready:
        total, used, free = shutil.disk_usage(Path.home())
        return Ready(
            taste=f"{used / total:.0%} full",
            items=[
                Item(f"{free / 1e9:.1f} GB are free.", key="free"),
                Item(f"The disk holds {total / 1e9:.0f} GB in all.", key="total"),
            ],
        )
