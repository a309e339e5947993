"""Installs ajar into `.venv` for `make`. It runs before anything else is installed.

llama.cpp compiles while the packages and the model download. Whatever is finished is kept, so
after an interruption it is simply run again.
"""

from __future__ import annotations

import argparse
import asyncio
import fcntl
import os
import re
import shutil
import signal
import sys
import tarfile
import time
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON, LOG, WORK = VENV / "bin" / "python", VENV / "install.log", VENV / "llama.cpp"
PIP = (PYTHON, "-m", "pip", "--disable-pip-version-check")
# Python compiles each module when it is first imported, and most never are.
INSTALL = (*PIP, "install", "--no-compile", "--constraint", ROOT / "constraints.txt")
LLAMA = "llama-cpp-python"
DISK_BYTES, BYTES_PER_COMPILER = 1.5e9, 0.7e9
COMPILER_CURE = "`sudo apt install build-essential`, or on macOS `xcode-select --install`"

doing: dict[str, str] = {}
"""What each job that is under way last said."""


class Failure(Exception):
    pass


def memory() -> int:
    return os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")


def check(compiles: bool) -> None:
    if not (PYTHON.exists() or find_spec("ensurepip")):
        raise Failure("This Python cannot make a venv. Run `sudo apt install python3-venv`.")
    if (free := shutil.disk_usage(ROOT).free) < DISK_BYTES:
        raise Failure(f"Installing needs 1.5 GB in {ROOT}, and {free / 1e9:.1f} GB are free.")
    for variable, usual in (("CC", "cc"), ("CXX", "c++")) if compiles else ():
        if not shutil.which(compiler := (os.environ.get(variable) or usual).split()[0]):
            raise Failure(
                f"llama.cpp needs a compiler, and `{compiler}` is missing. Run {COMPILER_CURE}."
            )
    if compiles and memory() < BYTES_PER_COMPILER:
        raise Failure(f"Compiling needs 1 GB of memory, and there is {memory() / 1e9:.1f} GB.")


async def run(job: str, *command: object, progress: str = "(?!)") -> None:
    """Shows what the pattern `progress` finds in its output, and keeps all of it in the log."""
    doing.setdefault(job, "starting")
    process = await asyncio.create_subprocess_exec(
        *map(str, command),
        stdin=asyncio.subprocess.DEVNULL,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.STDOUT,
        start_new_session=True,
        limit=2**24,
    )
    lines = []
    try:
        async for raw in process.stdout:
            lines.append(line := raw.decode(errors="replace").rstrip())
            if found := re.search(progress, line):
                doing[job] = found[1]
        if await process.wait():
            last = "\n".join(line[:300] for line in lines[-12:])
            raise Failure(f"{last}\n\nThat stopped at {job}. {LOG} has all that was said.")
    finally:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGTERM)  # the compilers too
        await process.wait()
        with LOG.open("a", encoding="utf-8") as log:
            log.writelines(f"{line}\n" for line in lines)


async def compile_llama(pin: str) -> None:
    """Leaves a wheel in `WORK`. pip keeps it too, and gives it back at once the next time."""
    source = WORK / pin.partition("==")[2]
    if not source.exists():
        doing["llama.cpp"] = "getting its source"
        await run("llama.cpp", *PIP, "download", "--no-deps", "--no-binary", LLAMA, "-d", WORK, pin)
        await asyncio.to_thread(unpack, next(WORK.glob(f"*-{source.name}.tar.gz")), source)
    jobs = min(os.cpu_count() or 1, int(memory() / BYTES_PER_COMPILER))
    os.environ.setdefault("CMAKE_BUILD_PARALLEL_LEVEL", str(jobs))
    options = [
        f"--config-settings=cmake.source-dir={ROOT / 'scripts' / 'llama'}",
        f"--config-settings=cmake.define.SOURCE={source}",
        f"--config-settings=build-dir={source / 'build'}",
        # pip would give back a wheel that was built with other options, such as for no GPU.
        *(["--no-cache-dir"] if os.environ.get("CMAKE_ARGS") else []),
    ]
    wheel = (*PIP, "wheel", "--verbose", "--no-deps", "-w", source / "wheel", *options, pin)
    doing["llama.cpp"] = "configuring"
    await run("llama.cpp", *wheel, progress=r"^ *\[ *(\d+/\d+|\d+%)\]")
    del doing["llama.cpp"]


def unpack(archive: Path, folder: Path) -> None:
    """The folder gets its name only when it is whole."""
    with tarfile.open(archive) as packed:
        packed.extraction_filter = getattr(tarfile, "data_filter", None)  # new in Python 3.11.4
        packed.extractall(WORK, (one for one in packed if "/.git/" not in one.name))
    (WORK / archive.name.removesuffix(".tar.gz")).rename(folder)


async def install_packages(requirements: list[str], *, model: bool) -> None:
    step = r"^ *((?:Collecting|Downloading) [\w.]+|Installing)"
    await run("packages", *INSTALL, *requirements, progress=step)
    await run("packages", *INSTALL, "--no-deps", "--editable", ROOT)
    del doing["packages"]
    if model:
        fetch = (PYTHON, "-m", "ajar", "fetch", "--no-convert")
        await run("the model", *fetch, progress=r"([\d.]+ of [\d.]+ GB)")
        del doing["the model"]


async def show_progress() -> None:
    """One line that is redrawn in a terminal, and a line every 15 seconds in a log."""
    began, live = time.monotonic(), sys.stdout.isatty()
    try:
        while True:
            await asyncio.sleep(0.5 if live else 15)
            minutes, seconds = divmod(int(time.monotonic() - began), 60)
            line = "   ".join([f"{minutes}:{seconds:02}", *map(": ".join, doing.items())])
            line = f"\r\033[K{line[: shutil.get_terminal_size().columns - 1]}" if live else line
            print(line, end="" if live else "\n", flush=True)
    finally:
        print("\r\033[K" * live, end="", flush=True)


async def install(extras: list[str], *, llama: bool, model: bool) -> None:
    import tomllib  # which an older Python lacks

    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    wanted = project["dependencies"] + [
        r for e in extras for r in project["optional-dependencies"][e]
    ]
    wanted.remove(pin := next(one for one in wanted if one.startswith(LLAMA)))
    version = pin.partition("==")[2]
    compiles = llama and not any(VENV.glob(f"lib/*/*/llama_cpp_python-{version}.dist-info"))
    check(compiles)
    for number in (signal.SIGTERM, signal.SIGHUP):
        asyncio.get_running_loop().add_signal_handler(number, asyncio.current_task().cancel)
    VENV.mkdir(exist_ok=True)
    try:  # held until this process ends
        fcntl.flock(os.open(VENV, os.O_RDONLY), fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise Failure(f"Another make is installing into {VENV}. Wait for it to end.") from None
    print(f"Installing into {VENV}.", "Compiling llama.cpp takes a few minutes, once." * compiles)
    LOG.write_text("")
    tasks = [asyncio.create_task(show_progress())]
    try:
        if not (VENV / "bin" / "pip").exists():
            await run("packages", sys.executable, "-m", "venv", VENV)
        jobs = [install_packages(wanted, model=model), *([compile_llama(pin)] if compiles else [])]
        tasks += map(asyncio.create_task, jobs)
        await asyncio.gather(*tasks[1:])
        if compiles:
            doing["llama.cpp"] = "installing"
            await run("llama.cpp", *INSTALL, *(WORK / version / "wheel").glob("*.whl"))
            shutil.rmtree(WORK)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


def main() -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("ajar needs Python 3.11 or later. Name one: make run PYTHON=python3.12")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("extras", nargs="*", help="of pyproject.toml, such as learner")
    parser.add_argument("--model", action="store_true", help="download the house's models too")
    parser.add_argument("--no-llama", action="store_true", help="leave llama.cpp for later")
    given = parser.parse_args()
    try:
        asyncio.run(install(given.extras, llama=not given.no_llama, model=given.model))
    except Failure as failure:
        sys.exit(str(failure))
    except (KeyboardInterrupt, asyncio.CancelledError):
        sys.exit("Stopped. Run it again to go on from here.")


if __name__ == "__main__":
    main()
