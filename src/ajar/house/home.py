"""The folder of one house: its files, its secrets and its lock."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import filelock
import platformdirs
from dotenv.parser import parse_stream

from ajar.house import settings
from ajar.house.errors import AjarError, UsageError
from ajar.house.settings import Settings


@dataclass(frozen=True)
class Home:
    folder: Path

    @classmethod
    def find(cls, folder: str | os.PathLike[str] | None = None) -> "Home":
        """The folder given, else `AJAR_HOME`, else the user's data folder. Made if missing."""
        named = folder or os.environ.get("AJAR_HOME") or platformdirs.user_data_dir("ajar")
        path = Path(named).expanduser().absolute()
        try:
            path.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise UsageError(f"{path} cannot be the house's folder: {error.strerror}.") from None
        return cls(path)

    @property
    def settings_file(self) -> Path:
        return self.folder / "ajar.toml"

    @property
    def secrets_file(self) -> Path:
        return self.folder / ".env"

    @property
    def database_file(self) -> Path:
        return self.folder / "house.db"

    def wake_lock_file(self, resident: str) -> Path:
        return self.folder / f"wake-{resident}.lock"

    def resolve(self, path: str) -> Path:
        """A path from the settings. A relative one starts at the house's folder."""
        return self.folder / Path(path).expanduser()

    def settings(self) -> Settings:
        return settings.load(self.settings_file)

    def secret(self, name: str) -> str | None:
        """A secret from the environment, else from `.env`."""
        value = (os.environ.get(name) or self.secrets().get(name.upper(), "")).strip()
        if not (value.isascii() and value.isprintable()):
            raise UsageError(f"{name} holds characters that no key has. Paste it again.")
        return value or None

    def secrets(self) -> dict[str, str]:
        """What `.env` holds, by names in capitals however they were typed."""
        file = self.secrets_file
        try:
            lines = list(parse_stream(io.StringIO(file.read_text(encoding="utf-8-sig"))))
        except FileNotFoundError:
            return {}
        except UnicodeDecodeError:
            raise UsageError(f"{file} is not UTF-8 text. Save it again as UTF-8.") from None
        for line in lines:
            if line.error or (line.key and line.value is None):
                text = line.original.string  # which starts with the blank lines above it
                number = line.original.line + text[: -len(text.lstrip())].count("\n")
                raise UsageError(f"Line {number} of {file} must have the form NAME=value.")
        return {line.key.upper(): line.value for line in lines if line.key and line.value}

    @contextmanager
    def occupied(self, patience: float = 0.25) -> Iterator[None]:
        """Held while the house runs. The system releases it when the process dies.

        Whoever asks whether the house runs holds it for an instant, which `patience` outlasts.
        """
        lock = filelock.FileLock(self.folder / "run.lock", timeout=patience)
        try:
            lock.acquire()
        except filelock.Timeout:
            raise AjarError(
                f"A house is already running in {self.folder}. Stop it, or use another --home."
            ) from None
        try:
            yield
        finally:
            lock.release()
