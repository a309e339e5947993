"""Downloads files from the hub, and goes on with a large one where an interruption left it."""

import io
import logging
import re
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import huggingface_hub as hub

log = logging.getLogger(__name__)

BEGUN = ".begun"
LARGE_BYTES = 10_000_000
TOLD_BYTES = 100_000_000


def download(repo: str, plan: Sequence["hub.DryRunFileInfo"], folder: Path) -> None:
    total = sum(file.file_size or 0 for file in plan)
    done = told = 0

    def tell(position: int) -> None:
        """For a log. In a terminal, the hub's client draws a bar."""
        nonlocal told
        if done + position >= told + max(TOLD_BYTES, total // 50) and not sys.stderr.isatty():
            told = done + position
            log.info("%s: %.1f of %.1f GB", repo, told / 1e9, total / 1e9)

    for file in plan:
        if file.will_download and (file.file_size or 0) > LARGE_BYTES:
            _resume(hub.hf_hub_url(repo, file.filename, revision=file.commit_hash), file, tell)
        # This checks the hash of a file that is there, and downloads one that is not or is wrong.
        hub.hf_hub_download(repo, file.filename, local_dir=folder, revision=file.commit_hash)
        done += file.file_size or 0
    for outdated in folder.rglob(f"*{BEGUN}"):
        outdated.unlink()


def _resume(url: str, file: "hub.DryRunFileInfo", tell: Callable[[int], None]) -> None:
    """The hub's client throws a part away when it is interrupted."""
    from huggingface_hub.file_download import http_get  # slow to import
    from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]

    digest, target = hub.get_hf_file_metadata(url).etag or "", Path(file.local_path)
    if not re.fullmatch(r"[0-9a-f]{64}", digest):  # then the result could not be checked
        return

    class Part(io.BufferedWriter):
        def write(self, data: Any, /) -> int:
            tell(self.tell())
            return super().write(data)

    begun = target.with_name(digest + BEGUN)
    begun.parent.mkdir(parents=True, exist_ok=True)
    with Part(io.FileIO(begun, "a")) as part:
        http_get(
            url,
            part,
            resume_size=part.tell(),
            headers=build_hf_headers(),
            expected_size=file.file_size,
            displayed_filename=file.filename,
        )
    begun.replace(target)
