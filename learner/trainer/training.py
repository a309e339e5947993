"""Trains a LoRA adapter in one pass over her rows, with a trial before and after."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import takewhile
from typing import Any, TypeVar

import torch
from peft import LoraConfig, get_peft_model
from torch import Tensor
from torch.nn.functional import cross_entropy

from ajar.house.errors import AjarError
from ajar.learner.card import Trial
from ajar.learner.lora_file import PROJECTIONS
from ajar.learner.order import Order, Progress
from ajar.learner.repetition import repetition
from ajar.learner.trainer import weights
from ajar.learner.trainer.packs import Layout, Pack

RANK = 8
ALPHA = 16
ADAPTED_SHARE = 1 / 4
"""Of the layers, from the top. Those below need no backward pass and keep no activations."""
SAMPLES = 8
SAMPLE_TOKENS = 40
TOP_K = 40

T = TypeVar("T")
Tell = Callable[[Progress], None]


def train(order: Order, tell: Tell) -> tuple[Trial, Trial]:
    """Leaves the adapter in the order's target, and returns the trials without it and with it."""
    torch.manual_seed(0)
    layout, model = Layout(order.source.folder), weights.load(order.source)
    tell(Progress(stage="Loading", done=1, total=1))
    before = _trial(model, layout, order, "before", tell)

    layers = model.config.num_hidden_layers
    lora = LoraConfig(
        r=RANK,
        lora_alpha=ALPHA,
        target_modules=list(PROJECTIONS),
        layers_to_transform=list(range(int(layers * (1 - ADAPTED_SHARE)), layers)),
    )
    model = get_peft_model(model, lora)
    learning = [weight for weight in model.parameters() if weight.requires_grad]
    packs = layout.packs(order.training)
    optimiser = torch.optim.AdamW(learning, order.learning_rate, weight_decay=0)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, len(packs))
    for pack in _told(packs, "Training", tell):
        losses(model, pack).mean().backward()  # type: ignore[no-untyped-call]
        torch.nn.utils.clip_grad_norm_(learning, 1)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()

    after = _trial(model, layout, order, "after", tell)
    model.save_pretrained(str(order.target), save_embedding_layers=False)
    return before, after


def losses(model: Any, pack: Pack) -> Tensor:
    """The loss on each of her tokens. No logits are computed for the others."""
    tokens, learned = pack.tokens.to(model.device), pack.learned.to(model.device)
    logits = model(
        input_ids=tokens[None],
        position_ids=pack.positions[None].to(model.device),
        attention_mask=pack.sees[None, None].to(model.device),
        logits_to_keep=learned - 1,
        use_cache=False,
    ).logits[0]
    each = cross_entropy(logits.float(), tokens[learned], reduction="none")
    if not math.isfinite(each.sum().item()):
        raise AjarError(
            "its loss was not a finite number. Lower learner.learning_rate; "
            "if that does not help, the model's safetensors are damaged"
        )
    return each


@torch.no_grad()
def _trial(model: Any, layout: Layout, order: Order, when: str, tell: Tell) -> Trial:
    packs = _told(layout.packs(order.held_out), f"Held-out loss {when}", tell)
    loss = torch.cat([losses(model, pack) for pack in packs]).mean().item()
    # The cue of her longest row: one that calls for a few words would show nothing.
    cue = layout.cue(max(order.held_out, key=lambda row: len(row.words)))
    steps = _told(range(SAMPLE_TOKENS), f"Samples {when}", tell)
    samples = [
        layout.text(list(takewhile(lambda token: token != layout.end, tokens)))
        for tokens in _sample(model, cue, order.temperature, steps)
    ]
    return Trial(loss=round(loss, 4), repetition=round(repetition(samples), 4), sample=samples[0])


def _sample(model: Any, cue: list[int], temperature: float, steps: Iterator[int]) -> Any:
    """Several answers to one cue, which is read once. Both trials throw the same dice."""
    dice = torch.Generator().manual_seed(0)
    start = torch.tensor([cue[:-1]], device=model.device)
    # SmolLM3's config turns the cache off.
    cache = model(start, logits_to_keep=1, use_cache=True).past_key_values
    cache.batch_repeat_interleave(SAMPLES)
    drawn = [torch.full((SAMPLES, 1), cue[-1])]
    for _ in steps:
        output = model(drawn[-1].to(model.device), past_key_values=cache, use_cache=True)
        best, tokens = output.logits[:, -1].float().cpu().topk(TOP_K)
        odds = (best / max(temperature, 0.01)).softmax(-1)
        drawn.append(tokens.gather(1, odds.multinomial(1, generator=dice)))
    return torch.cat(drawn[1:], 1).tolist()


def _told(work: Sequence[T], stage: str, tell: Tell) -> Iterator[T]:
    for done, piece in enumerate(work):
        tell(Progress(stage=stage, done=done, total=len(work)))
        yield piece
    tell(Progress(stage=stage, done=len(work), total=len(work)))
