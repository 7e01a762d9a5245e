"""Randomness from hashes: the same on every system and Python, and independent of call order."""

from collections.abc import Callable, Iterable
from hashlib import blake2b
from typing import TypeVar

T = TypeVar("T")


def hash64(*key: object) -> int:
    """A 64-bit integer that depends on the key's text alone."""
    text = "\x1f".join(map(str, key))
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest())


def uniform(*key: object) -> float:
    """A number in [0, 1)."""
    return (hash64(*key) >> 11) / (1 << 53)


def between(low: int, high: int, *key: object) -> int:
    """An integer from `low` to `high`, both included."""
    return low + hash64(*key) % (high - low + 1)


def shuffled(items: Iterable[T], *key: object, name: Callable[[T], object] = str) -> list[T]:
    """The items in a random order that does not depend on the order they came in."""
    return sorted(items, key=lambda item: hash64(*key, name(item)))
