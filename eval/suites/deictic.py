"""`deictic`: how similar in time is an event to now?"""

from collections.abc import Iterable, Iterator, Mapping

from timeprobe.core.jsonl import Row
from timeprobe.core.places import deictic_place

from ..statistics import Score
from . import Answered, frames

MAX_NEW_TOKENS = frames.MAX_NEW_TOKENS
prompts = frames.prompts
oracle = frames.oracle
place = deictic_place
SIDES = ("tense", "past", "present", "future")


def clusters(row: Row) -> tuple[str, ...]:
    return (row["event_id"],)


def tally(answers: Iterable[Answered]) -> frames.Ratings:
    return frames.tally(answers, clusters)


def scores(ratings: frames.Ratings, tallies: Mapping[str, frames.Ratings]) -> Iterator[Score]:
    yield from frames.scores(ratings, SIDES)
    if "sequential" in tallies:
        yield Score(
            "deictic_minus_sequential_mean", {}, frames.frame_difference(ratings, tallies["sequential"])
        )


def differences(ratings: frames.Ratings, baseline: frames.Ratings) -> Iterator[Score]:
    return frames.differences(ratings, baseline, SIDES)
