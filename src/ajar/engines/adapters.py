"""LoRA adapters, and the engines that can run with one."""

from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, runtime_checkable

from ajar.engines.engine import Engine


@dataclass(frozen=True)
class Adapter:
    file: Path
    sha256: str
    strength: float

    def described(self) -> dict[str, object]:
        return {"file": self.file.name, "sha256": self.sha256, "strength": self.strength}


@dataclass(frozen=True)
class Base:
    """The GGUF file of the weights that an adapter is laid over."""

    file: Path
    sha256: str


@runtime_checkable
class Adaptable(Engine, Protocol):
    @property
    def base(self) -> Base: ...

    @property
    def seated(self) -> Adapter | None: ...

    async def seat(self, adapter: Adapter | None) -> None:
        """Runs every later token with `adapter`. On `AjarError`, what was seated stays."""

    def apart(self) -> "Adaptable":
        """Another engine on the same weights, which has an adapter of its own or none."""
