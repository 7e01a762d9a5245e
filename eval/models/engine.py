"""What the two local engines have in common. They see tokens only."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

Tokens = tuple[int, ...]


class Question(NamedTuple):
    context: Tokens
    options: Sequence[Tokens]


class Engine(Protocol):
    """Results come a batch at a time, keyed by their place in the input."""

    name: str

    def score(self, questions: Sequence[Question]) -> Iterator[dict[int, list[float]]]:
        """The log-probability of each option after its context."""

    def generate(self, contexts: Sequence[Tokens], budget: int) -> Iterator[dict[int, list[int]]]:
        """Greedy continuations, each ending with a stop token or after `budget` tokens."""


def shared_length(first: Sequence[int], second: Sequence[int]) -> int:
    differences = (i for i, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differences, min(len(first), len(second)))
