"""Seeded sampling. A token's random number depends on its prompt, draw and step, never on its batch."""

from collections.abc import Sequence

import torch

from timeprobe.core.seeds import uniform

from .engine import Picker, greedy

HEAD = 256  # The likeliest tokens nearly always hold the nucleus, which spares sorting them all.


def sampler(temperature: float, top_p: float, keys: Sequence[object]) -> Picker:
    """`keys` has one for each context, by its place in the input."""

    def pick(logits: torch.Tensor, steps: Sequence[tuple[int, int]]) -> list[int]:
        greedy(logits, steps)  # Refuses NaN.
        rows = (logits.cpu().double() / temperature).softmax(dim=-1)
        return [
            _token(row, top_p, uniform(keys[index], step))
            for row, (index, step) in zip(rows, steps, strict=True)
        ]

    return pick


def _token(probabilities: torch.Tensor, top_p: float, luck: float) -> int:
    """From the fewest likeliest tokens that make up `top_p`."""
    likeliest, tokens = probabilities.topk(min(HEAD, len(probabilities)))
    if likeliest.sum() < top_p:
        likeliest, tokens = probabilities.sort(descending=True, stable=True)
    sums = likeliest.cumsum(dim=0)
    nucleus = sums[: int((sums < top_p).sum()) + 1]
    return int(tokens[int((nucleus < luck * nucleus[-1]).sum())])
