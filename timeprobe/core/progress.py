"""Progress bars, on standard error."""

import sys
from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")


def progress(items: Iterable[T], what: str, total: int | None = None) -> Iterable[T]:
    """A bar that shows only on a terminal, and only once the work proves slow."""
    if not sys.stderr.isatty():
        return items
    from tqdm import tqdm

    return tqdm(items, desc=what, total=total, unit=" rows", unit_scale=True, leave=False, delay=1)
