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
    """From the fewest likeliest tokens that make up `top_p`.

    They are lined up by number, not by rank, which rounding could swap between two close ones.
    """
    if top_p < 1:
        likeliest = probabilities.topk(min(HEAD, len(probabilities))).values
        if likeliest.sum() < top_p:
            likeliest = probabilities.sort(descending=True).values
        least = likeliest[int((likeliest.cumsum(dim=0)[:-1] < top_p).sum())]
        probabilities = probabilities * (probabilities >= least)
    sums = probabilities.cumsum(dim=0)
    return int((sums[:-1] <= luck * sums[-1]).sum())
