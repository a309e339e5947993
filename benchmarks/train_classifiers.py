"""Trains the sentence classifiers behind refusals, consent and topics, and writes their weights.

python -m benchmarks.train_classifiers refusals|consent|topics

It needs torch. NAME/training.txt has model-written, model-labelled sentences under their [kind].
A {slot} takes phrases from the list of that name, so that no topic gives a kind away.
"""

import argparse
import asyncio
import random
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

from ajar.council.oversight import sentences
from ajar.engines import encoder

SLOTS = ("lead", "tail", "act", "chore", "secret")
NETWORKS, WIDTH, EPOCHS, BATCH = 4, 64, 14, 32
FEWEST_STEPS = 500


def examples(name: str) -> list[tuple[str, str]]:
    text = (Path(__file__).with_name(name) / "training.txt").read_text()
    lists = {head[1:-1]: rest for head, *rest in map(str.splitlines, text.split("\n\n"))}
    slots = {slot: lists.pop(slot) for slot in SLOTS if slot in lists}
    made = set()
    for kind, lines in lists.items():
        for line in lines:
            dice = random.Random(line)
            for _ in range(3):
                made.add((line.format(**{k: dice.choice(v) for k, v in slots.items()}), kind))
    return sorted(made)


def trained(tokens: list[torch.Tensor], labels: torch.Tensor) -> list[np.ndarray]:
    """One network, as `sentences.classify` runs it."""
    hidden = torch.nn.Linear(encoder.WIDTH, WIDTH)
    output = torch.nn.Linear(WIDTH, int(labels.max()) + 1)
    parameters = [*hidden.parameters(), *output.parameters()]
    optimiser = torch.optim.AdamW(parameters, weight_decay=0.05, fused=True)
    epochs = max(EPOCHS, FEWEST_STEPS * BATCH // len(tokens))
    batches = [b for _ in range(epochs) for b in torch.randperm(len(tokens)).split(BATCH)]
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, total_steps=len(batches))
    for batch in batches:
        rows = [tokens[n] for n in batch]
        found = hidden(torch.cat(rows) * functional.dropout(torch.ones(encoder.WIDTH), 0.2)).relu()
        lengths = torch.tensor([len(row) for row in rows])
        scores = output(
            functional.dropout(torch.segment_reduce(found, "max", lengths=lengths), 0.3)
        )
        optimiser.zero_grad()
        functional.cross_entropy(scores, labels[batch]).backward()
        optimiser.step()
        schedule.step()
    return [parameter.detach().numpy().T for parameter in parameters]


def main(name: str) -> None:
    asyncio.run(encoder.fetch())
    torch.manual_seed(0)
    torch.set_num_threads(1)
    texts, labels = zip(*examples(name), strict=True)
    kinds, numbers = np.unique(labels, return_inverse=True)
    features = sentences.features(encoder.load(), texts)
    mean, spread = np.concatenate(features).mean(axis=0), 2.5 * np.concatenate(features).std(axis=0)
    tokens = [torch.tensor((x - mean) / spread) for x in features]
    # Side by side, several networks are one wider one that gives their mean.
    networks = [trained(tokens, torch.tensor(numbers)) for _ in range(NETWORKS)]
    hidden, hidden_bias, output, output_bias = zip(*networks, strict=True)
    scaled = np.hstack(hidden) / spread[:, None]
    np.savez(
        sentences.WEIGHTS / f"{name}.npz",
        kinds=kinds,
        hidden=scaled.astype(np.float16),
        hidden_bias=np.hstack(hidden_bias) - mean @ scaled,
        output=np.vstack(output) / NETWORKS,
        output_bias=np.mean(output_bias, axis=0),
    )
    print(f"Trained on {len(texts)} sentences of {len(kinds)} kinds.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=["refusals", "consent", "topics"])
    main(parser.parse_args().name)
