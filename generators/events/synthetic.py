"""Invented events whose start years and lengths follow those of real Wikidata events.

They need no network, differ with each seed, and cannot be recognised by their dates.
"""

from bisect import bisect_right
from collections.abc import Iterator
from datetime import date
from decimal import Context, Decimal
from itertools import cycle, islice

from timeprobe.core.intervals import Interval
from timeprobe.core.seeds import between, hash64, shuffled, uniform

from .event import LAST_YEAR, SourceEvent

# (percentile, value). The last 2% of starts are set aside for events still to come.
START_YEARS = ((0, 1), (6, 1000), (17, 1500), (33, 1800), (48, 1900), (76, 2000), (98, 2027), (100, 2101))
DAYS = ((0, 1), (2, 1), (10, 5), (25, 29), (50, 365), (75, 1462), (90, 5206), (99, 51136), (100, 150000))

_LAST_DAY = date(LAST_YEAR, 12, 31).toordinal()
_PLANTED = ("equals", "starts", "finishes", "meets", "overlaps", "during")


def synthetic_events(count: int, quota: int, seed: int) -> list[SourceEvent]:
    """`count` events: `quota` pairs for each relation that chance would leave thin, and the rest alone."""
    pairs = min(quota * len(_PLANTED), count // 2)
    alone = count - 2 * pairs
    spans = []
    starts, lengths = _start_days(pairs, seed, "pair"), _lengths(2 * pairs, seed, "pair")
    for number, kind in enumerate(islice(cycle(_PLANTED), pairs)):
        shape = _pair(kind, next(lengths), next(lengths), hash64(seed, "events", "pair", number))
        spans += _placed(shape, next(starts))
    for start, days in zip(_start_days(alone, seed, "alone"), _lengths(alone, seed, "alone"), strict=True):
        spans += _placed([Interval(0, days - 1)], start)
    return [
        SourceEvent(f"S{number}", f"synthetic event {number}", span)
        for number, span in enumerate(sorted(spans), 1)
    ]


def _pair(kind: str, first: int, second: int, key: int) -> list[Interval]:
    """Two spans from day 0 in this relation, lengthened only where it needs more days."""
    if kind == "equals":
        return [Interval(0, first - 1)] * 2
    if kind in ("meets", "overlaps"):
        least = 2 if kind == "meets" else 3
        first, second = max(first, least), max(second, least)
        shared = 1 if kind == "meets" else between(2, min(first, second) - 1, key)
        return [Interval(0, first - 1), Interval(first - shared, first - shared + second - 1)]
    short = min(first, second)
    long = max(first, second, short + (2 if kind == "during" else 1))
    spare = long - short
    start = 0 if kind == "starts" else spare if kind == "finishes" else between(1, spare - 1, key)
    return [Interval(0, long - 1), Interval(start, start + short - 1)]


def _placed(shape: list[Interval], start: int) -> list[Interval]:
    """The shape moved to begin on `start`, or earlier if it would run past the last year."""
    start = min(start, _LAST_DAY - max(span.end for span in shape))
    return [Interval(start + span.start, start + span.end) for span in shape]


def _start_days(count: int, *key: object) -> Iterator[int]:
    for low, high, share in _draws(START_YEARS, count, *key, "start"):
        first, last = date(low, 1, 1).toordinal(), date(high, 1, 1).toordinal()
        yield first + int(share * (last - first))


def _lengths(count: int, *key: object) -> Iterator[int]:
    exact = Context(prec=20)  # Decimal powers, unlike a C library's, are the same on every system.
    for low, high, share in _draws(DAYS, count, *key, "days"):
        yield round(exact.multiply(low, exact.power(exact.divide(high, low), Decimal.from_float(share))))


def _draws(table: tuple[tuple[int, int], ...], count: int, *key: object) -> Iterator[tuple[int, int, float]]:
    """Two neighbouring values of the table, and how far between them each draw falls.

    One draw comes from each of `count` equal slices, so that every sample reaches both tails.
    """
    for rank in shuffled(range(count), "events", *key):
        percentile = 100 * (rank + uniform("events", *key, "within", rank)) / count
        step = min(bisect_right(table, percentile, key=lambda knot: knot[0]), len(table) - 1)
        (below, low), (above, high) = table[step - 1], table[step]
        yield low, high, (percentile - below) / (above - below)
