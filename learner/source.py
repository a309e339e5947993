"""What a bake needs of the machine: the libraries, trainable weights, and memory to hold them."""

from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from ajar.house.errors import AjarError

LIBRARIES = ("torch", "transformers", "peft")

LIBRARY_BYTES = 1_500_000_000
BYTES_PER_WEIGHT_BYTE = 1.5
"""The weights, and a step's activations beside them."""


class CannotBake(AjarError):
    """Nothing was tried, and trying again will not help until something changes."""

    def __init__(self, why: str, cure: str) -> None:
        super().__init__(f"Nothing can be baked: {why}. {cure}")
        self.why = why


@dataclass(frozen=True)
class Source:
    gguf: Path
    """The base, as her engine runs it."""
    folder: Path
    """The safetensors from which that was converted."""

    @classmethod
    def beside(cls, gguf: Path) -> "Source":
        folder = gguf.resolve().parent / "source"
        needed = ("config.json", "tokenizer.json", "model*.safetensors")
        if not all(any(folder.glob(pattern)) for pattern in needed):
            raise CannotBake(
                "the executive's model has no trainable weights",
                f"A bake needs the safetensors that ajar converted, and {folder} has none. "
                "Give the model the `repo` of a SmolLM2 or SmolLM3 model.",
            )
        return cls(gguf, folder)

    def memory_needed(self) -> int:
        weights = sum(file.stat().st_size for file in self.folder.glob("model*.safetensors"))
        return int(LIBRARY_BYTES + BYTES_PER_WEIGHT_BYTE * weights)


def require_libraries() -> None:
    if missing := [name for name in LIBRARIES if find_spec(name) is None]:
        raise CannotBake(
            f"{missing[0]} is not installed", "In ajar's folder, run: pip install '.[learner]'"
        )
