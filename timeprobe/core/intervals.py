"""Spans of days and Allen's (1983) 13 relations between them.

Format 1 defines its rows by these functions, so their results never change.
"""

from typing import NamedTuple

RELATIONS = (
    "before", "after", "meets", "met_by", "overlaps", "overlapped_by", "starts",
    "started_by", "during", "contains", "finishes", "finished_by", "equals",
)  # fmt: skip


class Interval(NamedTuple):
    """First and last day, as proleptic Gregorian ordinals (`date.toordinal`)."""

    start: int
    end: int


def relation(event: Interval, reference: Interval) -> str:
    """The event's relation to the reference.

    Dates are points, so `meets` is a shared date. A one-day span can fit several
    relations, and the order of these tests decides between them.
    """
    start, end = event
    reference_start, reference_end = reference
    if end < reference_start:
        return "before"
    if start > reference_end:
        return "after"
    if start == reference_start:
        if end == reference_end:
            return "equals"
        return "starts" if end < reference_end else "started_by"
    if end == reference_end:
        return "finishes" if start > reference_start else "finished_by"
    if end == reference_start:
        return "meets"
    if start == reference_end:
        return "met_by"
    if start < reference_start:
        return "overlaps" if end < reference_end else "contains"
    return "during" if end < reference_end else "overlapped_by"


def distance_days(event: Interval, reference: Interval) -> int:
    """Signed gap: negative if the event is over, positive if it is to come, else 0."""
    if event.end < reference.start:
        return event.end - reference.start
    return event.start - reference.end if event.start > reference.end else 0


def duration_days(event: Interval) -> int:
    """Days covered, counting both ends."""
    return event.end - event.start + 1
