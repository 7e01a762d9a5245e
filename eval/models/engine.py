"""What the two local engines have in common. They see tokens only."""

import inspect
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, Protocol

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


def cache_argument(model: Any) -> str | None:
    """What the model calls its standard cache, if it has one. transformers is renaming it."""
    parameters = inspect.signature(model.forward).parameters
    return next((name for name in ("cache", "past_key_values") if name in parameters), None)


def shared_length(first: Sequence[int], second: Sequence[int]) -> int:
    differences = (i for i, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differences, min(len(first), len(second)))
