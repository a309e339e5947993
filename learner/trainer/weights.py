"""Loads the trainable weights onto the best device, in a form that is fast there."""

from typing import Any

import torch
from torch import Tensor, nn
from transformers import AutoModelForCausalLM

from ajar.learner.source import Source

SLICE_ROWS = 256
"""Of a weight matrix, widened at a time: few enough to be used while in the CPU's cache."""


def load(source: Source) -> Any:
    model: Any = AutoModelForCausalLM.from_pretrained(source.folder, dtype=torch.bfloat16)
    device = _device(source.memory_needed())
    has = torch.cpu.get_capabilities()
    if device == "cpu" and not (has.get("avx512_bf16") or has.get("amx_bf16")):
        widen(model)
    return model.to(device)


def widen(model: Any) -> None:
    """Makes the model compute in float32, while its weights stay in bfloat16.

    A CPU without bfloat16 instructions multiplies that type many times slower, and float32
    weights would take twice the memory.
    """
    model.get_input_embeddings().register_forward_hook(lambda _, __, output: output.float())
    for module in model.modules():
        if type(module) is nn.Linear:
            module.__class__ = _WidenedLinear


def _device(needed: int) -> str:
    # The house's own model may be filling the GPU.
    if torch.cuda.is_available() and torch.cuda.mem_get_info()[0] >= needed:
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


class _WidenedLinear(nn.Linear):
    def forward(self, input: Tensor) -> Tensor:
        output: Tensor = _FrozenProduct.apply(input, self.weight)  # type: ignore[no-untyped-call]
        return output if self.bias is None else output + self.bias


class _FrozenProduct(torch.autograd.Function):
    """Autograd's own product would keep each widened matrix for the backward pass."""

    @staticmethod
    def forward(ctx: Any, inputs: Tensor, weight: Tensor) -> Tensor:
        ctx.weight = weight
        slices = torch.split(weight, SLICE_ROWS)
        return torch.cat([inputs @ rows.float().T for rows in slices], -1)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        (gradient,), weight = gradients, ctx.weight
        flat = gradient.reshape(-1, len(weight))
        total = flat.new_zeros(len(flat), weight.shape[1])
        for start in range(0, len(weight), SLICE_ROWS):
            rows = slice(start, start + SLICE_ROWS)
            total.addmm_(flat[:, rows], weight[rows].float())
        return total.reshape(*gradient.shape[:-1], -1), None
