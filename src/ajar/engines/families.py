"""The kinds of safetensors model that ajar can convert by itself."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ajar.house.errors import AjarError


@dataclass(frozen=True)
class Family:
    architecture: str
    pre_tokenizer: str
    """llama.cpp's name for the rule that splits text before the merges."""


# By model type and vocabulary size: a wrong pre-tokenizer fails silently, so none is guessed.
_FAMILIES = {
    ("llama", 49152): Family("llama", "smollm"),
    ("llama", 49280): Family("llama", "smollm"),  # the half of SmolVLM that writes
    ("smollm3", 128256): Family("smollm3", "smaug-bpe"),
}


def family_of(name: str, config: Mapping[str, Any]) -> Family:
    family = _FAMILIES.get((config.get("model_type", ""), config.get("vocab_size", 0)))
    if family is None or config.get("rope_scaling"):
        raise AjarError(
            f"ajar converts only SmolLM2 and SmolLM3 from safetensors, and {name} is neither. "
            "Set `repo` to a repository of GGUF files, or `path` to one such file."
        )
    return family
