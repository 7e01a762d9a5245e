"""`deictic`: an event against a "now" (Zhang and Rayz, Structured yet Bounded Temporal Understanding).

`full` is derived from the events, in `core.frames`. This module makes `core`.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from decimal import Context as Precision

from timeprobe.core.frames import Event, Now, deictic_row
from timeprobe.core.jsonl import Row
from timeprobe.core.seeds import between

from .config import size
from .context import Context


@dataclass(frozen=True)
class Config:
    nows: int = size(9087, 2, 1_000_000)
    core_inside: int = size(1, 0, 100)
    core_offsets: int = size(6, 1, 100)
    core_max_offset_days: int = size(100_000, 1, 1_000_000)


def splits(config: Config, context: Context) -> dict[str, Iterator[Row]]:
    bands = _bands(config.core_offsets, config.core_max_offset_days)
    return {
        "core": (
            deictic_row(event, Now.on(day))
            for event in context.events
            for day in _core_days(event, config.core_inside, bands, context.seed)
        )
    }


def _bands(number: int, longest: int) -> list[tuple[int, int]]:
    """Ranges of equal width on a log scale, from 1 day to `longest`."""
    exact = Precision(prec=20)  # Decimal powers, unlike a C library's, are the same on every system.
    ends = [round(exact.power(longest, exact.divide(step, number))) for step in range(1, number + 1)]
    return [(low + 1, high) for low, high in zip([0, *ends], ends, strict=False) if low < high]


def _core_days(event: Event, inside: int, bands: list[tuple[int, int]], seed: int) -> list[int]:
    """The event's two ends, days inside it, and one offset from each band on both sides of it."""
    start, end = event.span
    days = {start, end}
    if end - start > 1:
        days |= {between(start + 1, end - 1, seed, "deictic", event.id, "inside", n) for n in range(inside)}
    # An offset must fit on both sides, or past and future would no longer compare the same events.
    room = min(start - date.min.toordinal(), date.max.toordinal() - end)
    for low, high in bands:
        if low <= room:
            offset = between(low, min(high, room), seed, "deictic", event.id, "offset", low)
            days |= {start - offset, end + offset}
    return sorted(days)
