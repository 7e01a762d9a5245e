"""What `deictic` and `sequential` share: a rating from -1 to 1, summarised by relation and contrasted.

The task and its findings are from Zhang and Rayz, Structured yet Bounded Temporal Understanding
in Large Language Models. No rating is right, so there is no accuracy.
"""

import math
from array import array
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from timeprobe.core.frames import FRAMES
from timeprobe.core.intervals import RELATIONS
from timeprobe.core.jsonl import Row
from timeprobe.core.release import prompt_file
from timeprobe.core.templates import Templates

from ..prompt import RATING_GRID, Prompt
from ..statistics import Estimate, Floats, Ints, Score
from ..statistics.contrasts import (
    contrast,
    mean_difference,
    pooled_sd_difference,
    sd_difference,
    slope_difference,
)
from ..statistics.jackknife import Clusters, Replicates, mean, sd
from . import Answered

MAX_NEW_TOKENS = 64
BANDS_PER_DECADE = 10
_BOUNDS = {"mean_rating": (-1, 1), "sd_rating": (0, math.inf)}  # The other metrics are contrasts.
_UNSTABLE = [RELATIONS.index(name) for name in ("overlaps", "overlapped_by", "during", "contains")]

# The field that calls an event earlier, simultaneous or later, and then its three words.
Sides = tuple[str, str, str, str]
Metric = tuple[str, dict[str, str], Replicates]


def prompts(row: Row, templates: Templates) -> list[Prompt]:
    text = templates.render(prompt_file(row["suite"]), FRAMES[row["suite"]].fields(row))
    return [Prompt.of(row, {}, [{"role": "user", "content": text}], None)]


def oracle(prompt: Prompt) -> str:
    """A yardstick, not a truth: it sees only the gap's size, and falls to -1 at a million days."""
    steps = round(20 * math.log10(1 + abs(prompt.row["distance_days"])) / 6)
    return RATING_GRID[max(20 - steps, 0)]


@dataclass(frozen=True)
class Ratings:
    """One entry per prompt that has a rating, as columns: a full split has millions."""

    rating: Floats
    relation: Ints
    distance: Ints
    duration: Ints
    events: Ints  # Shape (prompts, 2), numbering `event_ids`.
    event_ids: list[str]
    asked: set[str]  # The relations asked about, rated or not.


def tally(answers: Iterable[Answered], clusters: Callable[[Row], tuple[str, ...]]) -> Ratings:
    codes = {name: code for code, name in enumerate(RELATIONS)}
    ratings, facts, events, asked = array("d"), array("i"), Clusters(), set()
    for item, given in answers:
        row = item.row
        asked.add(row["relation"])
        if values := [answer.value for answer in given if isinstance(answer.value, float)]:
            ratings.append(math.fsum(values) / len(values))
            facts.extend((codes[row["relation"]], int(row["distance_days"]), int(row["duration_days"])))
            events.add(clusters(row))
    relation, distance, duration = np.frombuffer(facts, dtype=np.int32).reshape(-1, 3).T
    return Ratings(
        np.frombuffer(ratings), relation, distance, duration, events.array(), list(events.numbers), asked
    )


def scores(ratings: Ratings, sides: Sides) -> Iterator[Score]:
    for metric, where, found in _metrics(ratings, sides):
        bounds = _BOUNDS.get(metric)
        yield Score(metric, where, found.estimate(bounds) if bounds else found.estimate(test=True))


def differences(ratings: Ratings, baseline: Ratings, sides: Sides) -> Iterator[Score]:
    """An event is left out of both runs at once, which pairs them."""
    both = zip(_metrics(ratings, sides), _metrics(_numbered_like(ratings, baseline), sides), strict=True)
    for (metric, where, ours), (_, _, theirs) in both:
        yield Score(metric, where, ours.minus(theirs).estimate(test=True))


def frame_difference(first: Ratings, second: Ratings) -> Estimate:
    """One suite's mean minus another's at matched signed distance. An event is left out of both at once."""
    distance = np.concatenate([first.distance, second.distance])
    apart = distance != 0
    return contrast(
        mean_difference,
        np.concatenate([first.rating, second.rating])[apart],
        np.concatenate([first.events, _numbered_like(first, second).events])[apart],
        (np.arange(len(distance)) >= len(first.rating))[apart],
        2 * _bands(distance[apart]) + (distance[apart] > 0),
        least=1,
    ).estimate(test=True)


def _numbered_like(first: Ratings, second: Ratings) -> Ratings:
    """The second, with the numbers that the first gives its events."""
    numbers = {name: number for number, name in enumerate(dict.fromkeys(first.event_ids + second.event_ids))}
    events = np.array([numbers[name] for name in second.event_ids], dtype=np.int32)[second.events]
    return replace(second, events=events, event_ids=list(numbers))


def _metrics(ratings: Ratings, sides: Sides) -> Iterator[Metric]:
    yield from _summary(ratings, {}, RELATIONS)
    key, *names = sides
    touching = tuple(name for name in RELATIONS if name not in ("before", "after"))
    for side, relations in zip(names, (("before",), touching, ("after",)), strict=True):
        yield from _summary(ratings, {key: side}, relations)
    for name in RELATIONS:
        yield from _summary(ratings, {"relation": name}, (name,))

    apart = ratings.distance != 0
    y, events, distance = ratings.rating[apart], ratings.events[apart], ratings.distance[apart]
    matched = (y, events, distance > 0, _bands(distance))
    log_duration = np.log10(ratings.duration[apart])
    yield "past_minus_future_mean", {}, contrast(mean_difference, *matched, least=1)
    yield "past_minus_future_sd", {}, contrast(sd_difference, *matched, least=2)
    yield "past_minus_future_slope", {}, contrast(slope_difference, *matched, least=2, x=log_duration)
    rest = ~np.isin(ratings.relation, _UNSTABLE)
    unstable = contrast(pooled_sd_difference, ratings.rating, ratings.events, rest, ratings.relation, least=0)
    yield "overlap_minus_rest_sd", {}, unstable


def _summary(ratings: Ratings, where: dict[str, str], relations: tuple[str, ...]) -> Iterator[Metric]:
    if ratings.asked.intersection(relations):
        rows = np.isin(ratings.relation, [RELATIONS.index(name) for name in relations])
        y, events = ratings.rating[rows], ratings.events[rows]
        yield "mean_rating", where, mean(y, events)
        yield "sd_rating", where, sd(y, events)


def _bands(distance: Ints) -> Ints:
    # The nudge keeps an exact power of ten in its own band, however the logarithm rounds.
    return np.asarray(BANDS_PER_DECADE * np.log10(np.abs(distance)) + 1e-9).astype(np.int32)
