"""`sequential`: how similar in time is an event to another?"""

from collections.abc import Iterable, Iterator, Mapping

from timeprobe.core.jsonl import Row
from timeprobe.core.places import sequential_place

from ..statistics import Score
from . import Answered, frames

MAX_NEW_TOKENS = frames.MAX_NEW_TOKENS
prompts = frames.prompts
oracle = frames.oracle
place = sequential_place
SIDES = ("order", "before", "concurrent", "after")


def clusters(row: Row) -> tuple[str, ...]:
    return (row["event_id"], row["reference_id"])


def tally(answers: Iterable[Answered]) -> frames.Ratings:
    return frames.tally(answers, clusters)


def scores(ratings: frames.Ratings, tallies: Mapping[str, frames.Ratings]) -> Iterator[Score]:
    return frames.scores(ratings, SIDES)


def differences(ratings: frames.Ratings, baseline: frames.Ratings) -> Iterator[Score]:
    return frames.differences(ratings, baseline, SIDES)
