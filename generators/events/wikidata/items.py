"""From a query's rows to each item's event, or the reason to drop it."""

import re
from collections import defaultdict
from collections.abc import Iterable
from datetime import date

from timeprobe.core.jsonl import Row

from .service import Binding

# Wikidata's numbers.
PRECISIONS = {"day": 11, "month": 10, "year": 9}
# An item with several faults is counted under the first.
REASONS = {
    "unknown_date": "with an unknown or unreadable date",
    "out_of_range": "with a date outside the years asked for",
    "too_coarse": "with a date less precise than asked for",
    "conflicting_dates": "with conflicting dates",
    "reversed_dates": "ending before they start",
}

Outcome = Row | str

_ITEM = re.compile(r"/entity/(Q\d+)$")
_TIME = re.compile(r"([+-]?\d+)-(\d\d)-(\d\d)T")


def outcomes(rows: Iterable[Binding], years: range, precision: str) -> dict[str, Outcome]:
    by_item = defaultdict(list)
    for row in rows:
        if item := _ITEM.search(row.get("item", "")):  # Properties have start times too.
            by_item[item[1]].append(row)
    return {item: _outcome(item, found, years, PRECISIONS[precision]) for item, found in by_item.items()}


def _outcome(item: str, rows: list[Binding], years: range, least: int) -> Outcome:
    start, end = (_day(rows, side, years, least) for side in ("start", "end"))
    if isinstance(start, str) or isinstance(end, str):
        return next(reason for reason in REASONS if reason in (start, end))
    if end < start:
        return "reversed_dates"
    label = min(row.get("en") or row.get("mul") or item for row in rows)
    return {"id": item, "label": label, "start": start.isoformat(), "end": end.isoformat()}


def _day(rows: list[Binding], side: str, years: range, least: int) -> date | str:
    """The most precise of the side's dates. "1939" beside "1 September 1939" is no conflict."""
    times = set()
    for row in rows:
        parts, precision = _TIME.match(row.get(side, "")), row.get(f"{side}_precision", "")
        if not (parts and precision.isdecimal()):
            return "unknown_date"
        times.add((min(int(precision), PRECISIONS["day"]), tuple(map(int, parts.groups()))))
    if any(year not in years for _, (year, *_) in times):
        return "out_of_range"
    finest, day = max(times)
    if finest < least:
        return "too_coarse"
    for known, other in times:
        size = max(known - PRECISIONS["year"], 0) + 1
        if other[:size] != day[:size]:
            return "conflicting_dates"
    try:
        return date(*day)
    except ValueError:
        return "unknown_date"
