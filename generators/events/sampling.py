"""A sample of events in which every relation has enough pairs.

At random, 98% of pairs are `before` or `after`, and almost none is `equals`.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import permutations

import numpy as np

from timeprobe.core.intervals import RELATIONS, Interval, relation
from timeprobe.core.seeds import shuffled

from .event import SourceEvent

# Each relation or its inverse, whichever puts the earlier start first. The rarest come first.
PAIR_KINDS = ("equals", "starts", "finished_by", "meets", "overlaps", "contains", "before")

Pair = tuple[SourceEvent, SourceEvent]


def count_relations(events: Sequence[SourceEvent]) -> dict[str, int]:
    """Ordered pairs by relation."""
    counts = Counter(relation(a.span, b.span) for a, b in permutations(events, 2))
    return {name: counts[name] for name in RELATIONS}


def sample(events: Sequence[SourceEvent], count: int, quota: int, seed: int) -> list[SourceEvent]:
    """`count` events, with `quota` pairs of each kind as far as the data and `count` allow."""
    pool = shuffled(events, seed, "events", name=lambda event: event.id)
    if len(pool) <= count:
        return pool
    # Most shared dates in real exports are whole years in disguise, so those events come last.
    tiers = [_Pool([event for event in pool if not event.on_january_first]), _Pool(pool)]
    chosen: dict[SourceEvent, None] = {}
    # The kinds take turns, so that a small sample still has some of each.
    searches = [_pairs(kind, tiers) for kind in PAIR_KINDS]
    for _ in range(quota):
        for search in searches:
            new = [event for event in next(search, ()) if event not in chosen]
            if len(chosen) + len(new) <= count:
                chosen |= dict.fromkeys(new)
    for event in pool:
        if len(chosen) < count:
            chosen[event] = None
    return list(chosen)


class _Pool:
    """Events in random order, indexed by start to find each one's partners without trying every pair."""

    def __init__(self, events: list[SourceEvent]) -> None:
        self.events = events
        spans = np.array([event.span for event in events], dtype=np.int64).reshape(-1, 2)
        self._by_start = np.argsort(spans[:, 0], kind="stable")
        self._starts, self._ends = spans[self._by_start].T.copy()

    def partners(self, span: Interval, kind: str) -> Iterator[SourceEvent]:
        """The events that `span` stands in this relation to, in the pool's order."""
        start, end = span
        if kind == "meets" and start == end:
            return iter(())  # One day shared at the start counts as `starts`.
        first, last, end_sign = {
            "equals": (start, start, 0),
            "starts": (start, start, 1),
            "finished_by": (start + 1, end, 0),
            "meets": (end, end, 1),
            "overlaps": (start + 1, end - 1, 1),
            "contains": (start + 1, end - 1, -1),
            "before": (end + 1, 10**9, 1),
        }[kind]
        low, high = self._starts.searchsorted((first, last + 1))
        fitting = self._by_start[low:high][np.sign(self._ends[low:high] - end) == end_sign]
        return (self.events[index] for index in np.sort(fitting))


def _pairs(kind: str, tiers: Sequence[_Pool]) -> Iterator[Pair]:
    """Distinct pairs of a kind, best first: no event is in two of them until nothing else is left."""
    used: set[SourceEvent] = set()
    taken: set[frozenset[SourceEvent]] = set()
    for reuse in (False, True):
        for pool in tiers:
            barren: set[Interval] = set()  # Spans with no partner, which need no second search.
            for event in pool.events:
                if event.span in barren or (event in used and not reuse):
                    continue
                barren.add(event.span)
                for other in pool.partners(event.span, kind):
                    if other is event:
                        continue
                    barren.discard(event.span)
                    pair = frozenset((event, other))
                    if pair not in taken and (reuse or other not in used):
                        used |= pair
                        taken.add(pair)
                        yield event, other
                        if not reuse:
                            break
