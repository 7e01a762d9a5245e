"""What the two local engines have in common. They see tokens only."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, Protocol

import torch

from timeprobe.core.errors import TimeprobeError

Tokens = tuple[int, ...]
# From rows of logits, and for each its context's place in the input and its step, to the next tokens.
Picker = Callable[[torch.Tensor, Sequence[tuple[int, int]]], list[int]]


def greedy(logits: torch.Tensor, steps: Sequence[tuple[int, int]]) -> list[int]:
    best, tokens = logits.max(dim=-1)
    if best.isnan().any():
        raise TimeprobeError("The model gave NaN. Start a run with --dtype float32.")
    return tokens.tolist()


class Question(NamedTuple):
    context: Tokens
    options: Sequence[Tokens]


class Engine(Protocol):
    """Results come a batch at a time, keyed by their place in the input."""

    name: str

    def score(self, questions: Sequence[Question]) -> Iterator[dict[int, list[float]]]:
        """The log-probability of each option after its context."""

    def generate(
        self, contexts: Sequence[Tokens], budget: int, pick: Picker = greedy
    ) -> Iterator[dict[int, list[int]]]:
        """Continuations, each ending with a stop token or after `budget` tokens."""

    def shrink(self) -> bool:
        """Halve the batches, to need less memory. False if they were already of one prompt."""


def shared_length(first: Sequence[int], second: Sequence[int]) -> int:
    differences = (i for i, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differences, min(len(first), len(second)))
