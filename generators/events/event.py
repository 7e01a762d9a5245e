"""An event as a source gives it, before it has an alias."""

from datetime import date
from typing import NamedTuple

from timeprobe.core.intervals import Interval

FIRST_YEAR, LAST_YEAR = 1, 2100


class SourceEvent(NamedTuple):
    id: str
    label: str
    span: Interval

    @property
    def on_january_first(self) -> bool:
        """Exports write a date known only by its year as 1 January."""
        return any((day.month, day.day) == (1, 1) for day in map(date.fromordinal, self.span))
