"""A stream of random draws that depends on its key alone."""

from collections.abc import Sequence
from itertools import count
from typing import TypeVar

from timeprobe.core.seeds import hash64, uniform

T = TypeVar("T")


class Dice:
    def __init__(self, *key: object) -> None:
        self._key, self._throws = hash64(*key), count()

    def pick(self, options: Sequence[T]) -> T:
        return options[hash64(self._key, next(self._throws)) % len(options)]

    def between(self, low: float, high: float) -> float:
        return low + (high - low) * uniform(self._key, next(self._throws))
