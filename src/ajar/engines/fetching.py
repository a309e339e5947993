"""Gets a model from the Hugging Face hub into the cache that all houses share."""

import fnmatch
import json
import logging
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock
import huggingface_hub as hub
import platformdirs

from ajar.engines.downloading import BEGUN, download
from ajar.engines.families import family_of
from ajar.engines.gguf_names import is_quantised_as, models_among, parts_of
from ajar.house.errors import AjarError
from ajar.house.settings.models import ModelSettings
from ajar.house.text import one_line

log = logging.getLogger(__name__)

SOURCE_FILES = ("model*.safetensors*", "*config.json", "tokenizer.json", "chat_template.jinja")
# Four bits cost a small model too much of the little that it knows.
SMALL_BYTES = 2_000_000_000


def cache_folder(repo: str) -> Path:
    root = os.environ.get("AJAR_CACHE") or platformdirs.user_cache_dir("ajar")
    return Path(root) / "models" / repo.replace("/", "--")


def cached_file(model: ModelSettings) -> Path:
    """Where the model's GGUF file is, or will be."""
    repo = str(model.repo)
    name = model.file or f"{repo.partition('/')[2]}.{model.quantisation or 'auto'}.gguf"
    return cache_folder(repo) / Path(name).name


def fetch(model: ModelSettings, *, convert: bool = True) -> Path:
    """The model's GGUF file. Once it is in the cache, this touches no network.

    A file gets its final name only when whole, so an interrupted fetch is simply run again.
    Without `convert` it needs no llama.cpp, and may leave the file still to be made.
    """
    repo, target = str(model.repo), cached_file(model)
    if not target.exists():
        with fetching(repo):
            if not target.exists():
                _fetch(repo, model, target, convert)
    return target.resolve()


def fetch_files(repo: str, names: list[str]) -> None:
    """Puts these files, as they are and in this order, in the repository's cache folder."""
    with fetching(repo):
        _download(repo, names, cache_folder(repo), converts=False)


@contextmanager
def fetching(repo: str) -> Iterator[None]:
    """Lets one process fetch at a time, and explains a failure."""
    from huggingface_hub.errors import HfHubHTTPError  # slow to import

    folder = cache_folder(repo)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with filelock.FileLock(folder / "fetch.lock"):
            for stale in (*folder.rglob("*.incomplete"), *folder.glob("*.partial")):
                stale.unlink()
            yield
    except AjarError:
        raise
    except HfHubHTTPError as error:
        raise AjarError(
            f"The hub refused {repo} (HTTP {error.response.status_code}). "
            "Check the name; a gated model also needs HF_TOKEN."
        ) from None
    except Exception as error:  # the hub client passes on its HTTP library's own errors
        raise AjarError(
            f"Could not fetch {repo}: {one_line(str(error), 200)}. "
            "Check the network and the disk, then run again; it goes on from there."
        ) from None


def _fetch(repo: str, model: ModelSettings, target: Path, convert: bool) -> None:
    names = hub.list_repo_files(repo)
    source = target.parent / "source"
    weights = fnmatch.filter(names, "model*.safetensors")
    if model.file or not weights:
        first, *others = parts_of(_pick_gguf(repo, names, model))
        _download(repo, [first, *others], source, converts=False)
        if others:  # llama.cpp finds them by the first one's name
            target.symlink_to(Path(source.name, first))
        else:
            (source / first).replace(target)
        return
    if "config.json" not in names or "tokenizer.json" not in names:
        raise AjarError(f"{repo} has no config.json or tokenizer.json. Name a GGUF repository.")
    # Before gigabytes are fetched for nothing.
    config = hub.hf_hub_download(repo, "config.json", local_dir=source)
    family_of(repo, json.loads(Path(config).read_text("utf-8")))
    wanted = [n for n in names if "/" not in n and any(fnmatch.fnmatch(n, p) for p in SOURCE_FILES)]
    total = _download(repo, wanted, source, converts=True)
    if not convert:
        return
    quantisation = model.quantisation or ("Q8_0" if total < SMALL_BYTES else "Q4_0")
    log.info("Converting %s to %s. This happens once.", repo, quantisation)
    # In a process of its own, which gives its memory back and can be interrupted.
    command = [
        sys.executable,
        "-P",
        "-m",
        "ajar.engines.converting",
        str(source),
        str(target),
        quantisation,
    ]
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    if done.returncode:
        cause = done.stdout.strip() or f"the converter ended with status {done.returncode}"
        raise AjarError(f"Could not convert {repo}: {cause}. Delete {source} to fetch it anew.")


def _pick_gguf(repo: str, names: list[str], model: ModelSettings) -> str:
    files = models_among(names)
    if model.file in names:
        return parts_of(model.file)[0]
    if not files:
        raise AjarError(f"{repo} has neither safetensors weights nor a GGUF model.")
    kinds = [model.quantisation] if model.quantisation else ["Q4_0", "Q4_K_M", "Q8_0"]
    matches = [name for kind in kinds for name in files if is_quantised_as(name, kind)]
    if len(files) == 1 and not model.quantisation:
        matches = files
    if model.file or not matches:
        raise AjarError(f"Set the model's `file` to one of those in {repo}: {', '.join(files)}.")
    return matches[0]


def _download(repo: str, names: list[str], folder: Path, *, converts: bool) -> int:
    plan = [hub.hf_hub_download(repo, name, local_dir=folder, dry_run=True) for name in names]
    total = sum(file.file_size or 0 for file in plan)
    missing = sum(file.file_size or 0 for file in plan if file.will_download)
    missing -= sum(begun.stat().st_size for begun in folder.rglob(f"*{BEGUN}"))
    # Converting holds an unquantised copy and the result at once.
    needed, free = missing + converts * 1.6 * total, shutil.disk_usage(folder.parent).free
    if needed > free:
        raise AjarError(
            f"{repo} needs {needed / 1e9:.1f} GB in {folder.parent}, and {free / 1e9:.1f} GB are "
            "free. Free some space, or set AJAR_CACHE to a folder on another disk."
        )
    if missing > 0:
        log.info("Downloading %s (%.1f GB) into %s.", repo, missing / 1e9, folder.parent)
    download(repo, plan, folder)
    return total
