"""Turns a folder of safetensors into a quantised GGUF file, one tensor at a time.

Run as `python -m engines.converting SOURCE TARGET QUANTISATION`. A failure's cause goes to
standard output.
"""

import ctypes
import json
import sys
from pathlib import Path
from typing import Any

import gguf
import llama_cpp
import ml_dtypes  # noqa: F401  (teaches numpy to read bfloat16)
import numpy as np
from numpy.typing import NDArray
from rich.console import Console
from rich.progress import track
from safetensors import SafetensorError, safe_open

from ajar.engines.families import Family, family_of
from ajar.engines.llama import library
from ajar.house.errors import AjarError

_SIGHT = ("model.vision_model.", "model.connector.")
"""The part of SmolVLM that `perception.pictures` runs from the source."""


def convert(source: Path, target: Path, quantisation: str) -> None:
    whole, quantised = target.with_suffix(".f16.partial"), target.with_suffix(".partial")
    try:
        _write(source, whole)
        with Console(stderr=True).status("Quantising"):
            options = llama_cpp.llama_model_quantize_default_params()
            options.ftype = getattr(llama_cpp, f"LLAMA_FTYPE_MOSTLY_{quantisation}")
            if llama_cpp.llama_model_quantize(
                bytes(whole), bytes(quantised), ctypes.byref(options)
            ):
                raise AjarError(library.last_error())
        quantised.replace(target)
    finally:
        whole.unlink(missing_ok=True)
        quantised.unlink(missing_ok=True)


def rotary_order(weights: NDArray[Any], heads: int) -> NDArray[Any]:
    """Reorders a q or k projection's rows from transformers' halves to llama.cpp's pairs."""
    halves = weights.reshape(heads, 2, -1, *weights.shape[1:])
    return halves.swapaxes(1, 2).reshape(weights.shape)


def _write(source: Path, target: Path) -> None:
    config = _json(source / "config.json")
    config = config.get("text_config", config)
    family = family_of(source.parent.name, config)
    writer = gguf.GGUFWriter(target, family.architecture)
    writer.add_name(source.parent.name.replace("--", "/"))
    _describe_shape(writer, config)
    _describe_tokenizer(writer, source, config, family)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    tensors: list[tuple[Path, str, type]] = []
    for file in sorted(source.glob("*.safetensors")):
        with safe_open(file, "numpy") as shard:
            for name in shard.keys():  # noqa: SIM118  (it is not a dict)
                if name.startswith(_SIGHT):
                    continue
                shape = shard.get_slice(name).get_shape()
                kind = np.float32 if len(shape) == 1 else np.float16
                nbytes = int(np.prod(shape)) * np.dtype(kind).itemsize
                renamed = names.get_name(name.replace(".text_model", ""), try_suffixes=(".weight",))
                if renamed is None:
                    raise AjarError(f"it has an unknown tensor, {name}")
                writer.add_tensor_info(renamed, shape, np.dtype(kind), nbytes)
                tensors.append((file, name, kind))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_ti_data_to_file()
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for file, name, dtype in track(tensors, "Converting", console=Console(stderr=True)):
        with safe_open(file, "numpy") as shard:
            weights = shard.get_tensor(name).astype(dtype)
        if (projection := name.split(".")[-2]) in heads:
            weights = rotary_order(weights, heads[projection])
        writer.write_tensor_data(weights)
    writer.close()


def _describe_shape(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_vocab_size(config["vocab_size"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base((config.get("rope_parameters") or config)["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])


def _describe_tokenizer(
    writer: gguf.GGUFWriter, source: Path, config: dict[str, Any], family: Family
) -> None:
    tokenizer = _json(source / "tokenizer.json")
    tokens = {id_: text for text, id_ in tokenizer["model"]["vocab"].items()}
    kinds = dict.fromkeys(tokens, gguf.TokenType.NORMAL)
    for added in tokenizer["added_tokens"]:
        tokens[added["id"]] = added["content"]
        kinds[added["id"]] = gguf.TokenType["CONTROL" if added["special"] else "USER_DEFINED"]
    ids = range(config["vocab_size"])
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(family.pre_tokenizer)
    writer.add_token_list([tokens[id_] for id_ in ids])
    writer.add_token_types([kinds[id_] for id_ in ids])
    merges = tokenizer["model"]["merges"]
    writer.add_token_merges([m if isinstance(m, str) else " ".join(m) for m in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    if (template := source / "chat_template.jinja").exists():
        writer.add_chat_template(template.read_text("utf-8"))
    else:
        writer.add_chat_template(_json(source / "tokenizer_config.json")["chat_template"])


def _json(file: Path) -> Any:
    return json.loads(file.read_text("utf-8"))


if __name__ == "__main__":
    try:
        convert(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3])
    except KeyError as error:
        print(f"its files have no {error}")
        sys.exit(1)
    except (AjarError, OSError, ValueError, SafetensorError) as error:
        print(error)
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit(130)
