"""Turns an adapter as peft saves it into the GGUF file that llama.cpp loads."""

import json
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from numpy.typing import NDArray

PROJECTIONS = {
    "q_proj": "attn_q",
    "k_proj": "attn_k",
    "v_proj": "attn_v",
    "o_proj": "attn_output",
    "gate_proj": "ffn_gate",
    "up_proj": "ffn_up",
    "down_proj": "ffn_down",
}

RotaryOrder = Callable[["NDArray[Any]", int], "NDArray[Any]"]
"""How the base's q and k rows were reordered when it was converted, given their heads."""

_TENSOR = re.compile(r".*\.layers\.(\d+)\.\w+\.(\w+)\.lora_([AB])\.weight")


def write(peft: Path, source: Path, base_sha256: str, rotary: RotaryOrder, target: Path) -> None:
    import gguf  # slow to import, and most runs of the house never bake
    from safetensors.numpy import load_file

    config = json.loads((source / "config.json").read_bytes())
    lora = json.loads((peft / "adapter_config.json").read_bytes())
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}

    # For the families that ajar converts, transformers and llama.cpp use the same name.
    writer = gguf.GGUFWriter(target, config["model_type"])
    writer.add_type(gguf.GGUFType.ADAPTER)
    writer.add_string(gguf.Keys.Adapter.TYPE, "lora")
    writer.add_float32(gguf.Keys.Adapter.LORA_ALPHA, lora["lora_alpha"])
    writer.add_string("ajar.base_sha256", base_sha256)
    for name, matrix in sorted(load_file(peft / "adapter_model.safetensors").items()):
        layer, projection, half = _TENSOR.findall(name)[0]
        # Left out, this fails silently: the loss hardly changes, but the logits do.
        if half == "B" and projection in heads:
            matrix = rotary(matrix, heads[projection])
        renamed = f"blk.{layer}.{PROJECTIONS[projection]}.weight.lora_{half.lower()}"
        writer.add_tensor(renamed, matrix.astype("float16"))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    with target.open("rb") as written:
        os.fsync(written)
