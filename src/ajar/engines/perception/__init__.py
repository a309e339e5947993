"""The small local models that put a picture or a recording into words.

Each runs in a process of its own for one file, so none stays in memory.
"""

import logging
from dataclasses import dataclass
from pathlib import Path

from ajar.engines.fetching import cache_folder
from ajar.house.apart import apart
from ajar.house.errors import AjarError

log = logging.getLogger(__name__)

FETCH_SECONDS = 3600
READ_SECONDS = 600


@dataclass(frozen=True)
class Reader:
    module: str
    """It has `fetch` and `read`."""
    repo: str
    last_file: str
    """The one that `fetch` makes last."""

    @property
    def name(self) -> str:
        return self.repo.partition("/")[2]

    @property
    def folder(self) -> Path:
        return cache_folder(self.repo)

    @property
    def is_here(self) -> bool:
        return (self.folder / self.last_file).exists()

    async def read(self, data: bytes) -> str:
        """Empty if it makes out nothing. Once the model is here, this touches no network."""
        module = f"{__name__}.{self.module}"
        if not self.is_here:
            log.info("Fetching %s for a letter that she has opened. This happens once.", self.repo)
            await apart(f"Fetching {self.repo}", f"{module}:fetch", seconds=FETCH_SECONDS)
        try:
            return str(await apart(self.name, f"{module}:read", data, seconds=READ_SECONDS))
        except AjarError as error:
            raise AjarError(f"{error} Delete {self.folder} to fetch it anew.") from None


DESCRIBER = Reader("pictures", "HuggingFaceTB/SmolVLM-256M-Instruct", "writer.gguf")
TRANSCRIBER = Reader("speech", "openai/whisper-base", "model.safetensors")
