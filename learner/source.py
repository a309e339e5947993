"""What a bake needs of the machine: the libraries, trainable weights, and memory to hold them."""

from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from ajar.house.errors import AjarError
from ajar.learner import memory

LIBRARIES = ("torch", "transformers", "peft")

LIBRARY_GB = 0.6
STEP_GB = 2.1
"""The longest step's activations for 1 GB of weights. They grow as the root of the weights."""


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
        files = ("config.json", "tokenizer.json", "model*.safetensors")
        if not all(any(folder.glob(pattern)) for pattern in files):
            raise CannotBake(
                "the executive's model has no trainable weights",
                f"A bake needs the safetensors that ajar converted, and {folder} has none. "
                "Give the model the `repo` of a SmolLM2 or SmolLM3 model.",
            )
        source = cls(gguf, folder)
        needed, total = source.memory_needed() + gguf.stat().st_size, memory.total()
        if needed > total:
            raise CannotBake(
                f"a bake and the model need {needed / 1e9:.1f} GB of memory, "
                f"and the house may use {total / 1e9:.1f} GB",
                "The house runs as well without. To bake, give it more memory or a smaller model.",
            )
        return source

    def memory_needed(self) -> int:
        weights = sum(file.stat().st_size for file in self.folder.glob("model*.safetensors"))
        working = 1e9 * (LIBRARY_GB + STEP_GB * (weights / 1e9) ** 0.5)
        return int(weights + working + memory.SPARE_BYTES)


def require_libraries() -> None:
    if missing := [name for name in LIBRARIES if find_spec(name) is None]:
        raise CannotBake(
            f"{missing[0]} is not installed",
            "In ajar's clone, run `make learner`, or pip install '.[learner]'.",
        )
