"""The real model that tests run on."""

import subprocess
import sys

from ajar.engines.fetching import cache_folder

TINY = "HuggingFaceTB/SmolLM2-135M-Instruct"

_FETCH = f"""
from ajar.engines.fetching import fetch
from ajar.house.settings.models import ModelSettings
fetch(ModelSettings(repo={TINY!r}))
"""


def fetch_tiny():
    """In another process, since this one may reach only loopback."""
    file = cache_folder(TINY) / "SmolLM2-135M-Instruct.auto.gguf"
    if not file.exists():
        subprocess.run([sys.executable, "-c", _FETCH], check=True)
    return file
