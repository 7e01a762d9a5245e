"""Dates for two periods in a given relation, and for a near miss of it."""

from collections.abc import Iterator
from datetime import date
from itertools import accumulate, count, pairwise, product
from typing import NamedTuple

from timeprobe.core.intervals import Interval, relation
from timeprobe.core.relations import example, inverse
from timeprobe.core.seeds import between, shuffled

# In English, a period that starts the day after another ends may be said to meet it. So dates that
# differ do so by two days or more.
MIN_GAP = 2
MAX_NEAR_GAP = 6

Periods = tuple[Interval, Interval]


class Setting(NamedTuple):
    """What is plausible in a wording: how long a period lasts, and when the earlier one starts."""

    days: range
    years: range


def near_pair(name: str, miss: str, setting: Setting, key: object) -> dict[str, Periods]:
    """Periods in each of two relations. They trade places, or one date moves by a few days."""
    tight, loose = sorted((name, miss), key=lambda each: len(_ends(example(each))))
    return next(
        {tight: periods, loose: changed}
        for attempt in count()
        if _fit(periods := _drawn(tight, setting, (key, attempt)), setting)
        for changed in ([periods[::-1]] if loose == inverse(tight) else _nudged(periods, key))
        if relation(*changed) == loose and _fit(changed, setting)
    )


def _ends(periods: Periods) -> list[int]:
    return sorted({*periods[0], *periods[1]})


def _drawn(name: str, setting: Setting, key: object) -> Periods:
    earliest, latest = date(setting.years[0], 1, 1), date(setting.years[-1], 12, 31)
    gaps = (between(MIN_GAP, setting.days[-1], key, gap) for gap in range(3))
    days = list(accumulate(gaps, initial=between(earliest.toordinal(), latest.toordinal(), key)))
    one, two = (Interval(days[start], days[end]) for start, end in example(name))
    return one, two


def _nudged(periods: Periods, key: object) -> Iterator[Periods]:
    gap = between(MIN_GAP, MAX_NEAR_GAP, key, "gap")
    for moved, step in shuffled(product(range(4), (-gap, gap)), key):
        days = [*periods[0], *periods[1]]
        days[moved] += step
        yield Interval(*days[:2]), Interval(*days[2:])


def _fit(periods: Periods, setting: Setting) -> bool:
    return all(end - start in setting.days for start, end in periods) and all(
        later - earlier >= MIN_GAP for earlier, later in pairwise(_ends(periods))
    )
