"""The seam between `generate` and a suite's generator."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from importlib import import_module
from typing import Any, Protocol, cast

from timeprobe.core import schemas
from timeprobe.core.frames import Event
from timeprobe.core.jsonl import Row

from .library import Library
from .paraphraser import Paraphraser


@dataclass(frozen=True)
class Context:
    """What a generator may draw on. Seed each item by `hash64(seed, suite, key)`."""

    seed: int
    events: list[Event]  # Empty unless a frames suite was asked for.
    templates: Library
    fillers: Library
    paraphraser: Paraphraser | None
    manifest: dict[str, Any]  # A generator may add a key of its suite's name, here and under "dropped".


class Generator(Protocol):
    """What `generators/SUITE.py` defines."""

    @property
    def Config(self) -> Callable[..., Any]:
        """A frozen dataclass: the suite's section of `--config`."""

    def splits(self, config: Any, context: Context) -> Mapping[str, Iterable[Row]]:
        """The rows to store, by split."""


def generators() -> dict[str, Generator]:
    """A generator for each suite that has a schema."""
    return {suite: cast(Generator, import_module(f".{suite}", __package__)) for suite in schemas.suites()}
