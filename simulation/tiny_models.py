"""GGUF files of a few megabytes with random weights, one for each way of keeping a context."""

import gguf
import numpy as np

WIDTH, HEADS, LAYERS, WINDOW = 256, 4, 2, 16
CONTROL = ["<unk>", "<s>", "</s>", "<|start|>", "<|channel|>", "<|message|>", "<|end|>", "<pad>"]
TOKENS = [*CONTROL, *(f"<0x{byte:02X}>" for byte in range(256)), "▁"]
TEMPLATE = "{% for m in messages %}{{ m.role }}: {{ m.content }}</s>{% endfor %}assistant: "

_SQUARE, _ROW, _HEAD = (WIDTH, WIDTH), (WIDTH,), (WIDTH // HEADS,)
_ATTENTION = {f"attn_{name}.weight": _SQUARE for name in ("q", "k", "v", "output")}
_NORMED = _ATTENTION | {"attn_q_norm.weight": _HEAD, "attn_k_norm.weight": _HEAD}
_DENSE = {f"ffn_{n}.weight": _SQUARE for n in ("gate", "up", "down")} | {"ffn_norm.weight": _ROW}
_EXPERTS = {
    **{f"ffn_{n}_exps.weight": (2, *_SQUARE) for n in ("gate", "up", "down")},
    **{f"ffn_{n}_exps.bias": (2, WIDTH) for n in ("gate", "up", "down")},
    "ffn_gate_inp.weight": (2, WIDTH),
    "ffn_gate_inp.bias": (2,),
}
_AFTER = {"post_attention_norm.weight": _ROW}
_SINKS = {"attn_sinks.weight": (HEADS,), "attn_output.bias": _ROW}
_CONVOLUTION = {
    "shortconv.conv.weight": (WIDTH, 3),
    "shortconv.in_proj.weight": (3 * WIDTH, WIDTH),
    "shortconv.out_proj.weight": _SQUARE,
}
_MAMBA = {
    "ssm_in.weight": (4 * WIDTH, WIDTH),
    "ssm_conv1d.weight": (2 * WIDTH, 4),
    "ssm_conv1d.bias": (2 * WIDTH,),
    "ssm_x.weight": (4 + 2 * 16, 2 * WIDTH),
    "ssm_dt.weight": (2 * WIDTH, 4),
    "ssm_dt.bias": (2 * WIDTH,),
    "ssm_a": (2 * WIDTH, 16),
    "ssm_d": (2 * WIDTH,),
    "ssm_out.weight": (WIDTH, 2 * WIDTH),
}
_SSM = {"conv_kernel": 4, "inner_size": 2 * WIDTH, "state_size": 16, "time_step_rank": 4}
_MOE = {"expert_count": 2, "expert_used_count": 2, "expert_feed_forward_length": WIDTH}
_SLIDES = {"attention.sliding_window": WINDOW}

ARCHITECTURES = {
    "llama": ({}, [_ATTENTION | _DENSE] * LAYERS),
    "gemma3": (_SLIDES, [_NORMED | _DENSE | _AFTER | {"post_ffw_norm.weight": _ROW}] * LAYERS),
    "gpt-oss": (_SLIDES | _MOE, [_ATTENTION | _EXPERTS | _AFTER | _SINKS] * LAYERS),
    "mamba": ({f"ssm.{key}": n for key, n in _SSM.items()}, [_MAMBA] * LAYERS),
    "lfm2": (
        {"shortconv.l_cache": 3, "attention.head_count_kv": [0, HEADS]},
        [_CONVOLUTION | _DENSE, _NORMED | _DENSE],
    ),
}


def write(file, architecture="llama", template=TEMPLATE, tensors_a_file=0, quantised=False):
    """Returns the file, or the first of its parts."""
    numbers, layers = ARCHITECTURES[architecture]
    writer = gguf.GGUFWriter(file, architecture, split_max_tensors=tensors_a_file)
    sizes = {"context_length": 8192, "embedding_length": WIDTH, "feed_forward_length": WIDTH}
    sizes |= {"block_count": LAYERS, "attention.head_count": HEADS}
    for key, value in (sizes | numbers).items():
        add = writer.add_array if isinstance(value, list) else writer.add_uint32
        add(f"{architecture}.{key}", value)
    writer.add_layer_norm_rms_eps(1e-5)
    writer.add_tokenizer_model("llama")
    writer.add_token_list(TOKENS)
    kinds = gguf.TokenType
    writer.add_token_types([kinds.CONTROL] * len(CONTROL) + [kinds.BYTE] * 256 + [kinds.NORMAL])
    writer.add_add_space_prefix(False)
    writer.add_chat_template(template)

    last_norm = "token_embd_norm.weight" if architecture == "lfm2" else "output_norm.weight"
    shapes = dict.fromkeys(["token_embd.weight", "output.weight"], (len(TOKENS), WIDTH))
    shapes[last_norm] = _ROW
    for n, layer in enumerate(layers):
        shapes |= {f"blk.{n}.{name}": s for name, s in (layer | {"attn_norm.weight": _ROW}).items()}
    dice, kinds_of = np.random.default_rng(0), gguf.GGMLQuantizationType
    for name, shape in shapes.items():
        values = dice.normal(0, 0.08, shape).astype(np.float32)
        values, kind = -abs(values) if "ssm_a" in name else values + ("norm" in name), None
        if quantised and name == "output.weight":
            values, kind = dice.integers(0, 256, (len(TOKENS), 210), np.uint8), kinds_of.Q6_K
            values[:, -2:] = np.array([1e-4], np.float16).view(np.uint8)
        elif quantised and shape == _SQUARE:
            values, kind = gguf.quantize(values, kinds_of.Q4_0), kinds_of.Q4_0
        writer.add_tensor(name, values, raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return min(file.parent.glob(f"{file.stem}*.gguf"))
