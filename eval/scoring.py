"""`score`: read a run's replies, and turn the answers into flat records with intervals."""

import logging
import math
from array import array
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from typing import IO, Any

import numpy as np

from timeprobe.core import jsonl
from timeprobe.core.files import PathLike, staged
from timeprobe.core.progress import progress

from .parsing import UNANSWERED, Answer, read_reply
from .prompt import Item
from .replies import Index, Reply
from .run import ANSWERS, REPLIES, Run, read_items
from .statistics import Estimate, Score
from .statistics.jackknife import Clusters, mean_estimate
from .statistics.ratios import rate
from .suites import Answered, suite_named

log = logging.getLogger(__name__)


def score(run: Run | PathLike) -> list[dict[str, Any]]:
    """One record per suite, metric and slice. Also writes the run's `answers.jsonl`.

    While any prompt is missing or failed, every record has `complete` false.
    """
    run = Run(run)
    tallies: dict[str, Any] = {}
    coverages: dict[str, _Coverage] = {}
    with (
        (run.path / REPLIES).open("rb") as replies,
        staged(run.path / ANSWERS) as draft,
        draft.open("wb") as file,
    ):
        index = Index(run.path / REPLIES, replies)
        for suite in run.info["prompts"]:
            coverages[suite] = _Coverage()
            tallies[suite] = suite_named(suite).tally(_answered(run, suite, index, coverages[suite], file))
        index.check_all_taken()
    del index  # Its hash table keeps its full size, and the statistics need the room.

    counts = sum((coverage.counts for coverage in coverages.values()), Counter[str]())
    complete = not (counts["missing"] or counts["error"])
    if not complete:
        log.warning(
            f"The scores are incomplete: of {counts['prompts']:,} prompts, {counts['missing']:,} are missing "
            f"and {counts['error']:,} failed. Those are left out of every denominator."
        )
    return [
        {"suite": suite, "metric": metric, "slice": where, **asdict(estimate), "complete": complete}
        for suite, coverage in coverages.items()
        for metric, where, estimate in (
            *coverage.scores(),
            *suite_named(suite).scores(tallies[suite], tallies),
        )
    ]


def read_answers(run: Run, suite: str) -> Iterator[tuple[Item, list[Reply], list[Answer]]]:
    """Each of a suite's prompts with its raw replies and how each was read, errors included.

    Nothing is written. `Answered.of(item, answers)` is what a suite's `tally` takes.
    """
    with (run.path / REPLIES).open("rb") as replies:
        yield from _read(run, suite, Index(run.path / REPLIES, replies))


def _read(run: Run, suite: str, index: Index) -> Iterator[tuple[Item, list[Reply], list[Answer]]]:
    for item in progress(read_items(run, suite), f"scoring {suite}", run.info["prompts"][suite]["count"]):
        replies = index.take(item.id)
        yield item, replies, [read_reply(reply, item.choices) for reply in replies]


def _answered(
    run: Run, suite: str, index: Index, coverage: "_Coverage", file: IO[bytes]
) -> Iterator[Answered]:
    """Each prompt with its answers, which on the way are written down and counted."""
    clusters, draws = suite_named(suite).clusters, run.info["settings"].get("draws", 1)
    for item, replies, answers in _read(run, suite, index):
        for reply, answer in zip(replies, answers, strict=True):
            file.write(_line(item, reply, answer))
        absent = max(draws - len(replies), 0)
        file.write(_line(item, {}, Answer("missing")) * absent)
        given = [answer for answer in answers if answer.status not in UNANSWERED]
        coverage.add(clusters(item.row), given, len(answers), absent)
        yield Answered(item, given)


def _line(item: Item, reply: Reply, answer: Answer) -> bytes:
    line = {"id": item.id, "status": answer.status, "answer": answer.value}
    if answer.mass is not None:
        line["mass"] = answer.mass
    for key in ("draw", "participant"):
        if key in reply:
            line[key] = reply[key]
    return jsonl.line(line)


class _Coverage:
    """What every suite reports: how many prompts were answered, and how many answers could be read."""

    def __init__(self) -> None:
        self.counts = Counter[str]()
        self._clusters = Clusters()
        self._values = array("d")  # Per answered prompt: the shares unread and truncated, and the mass.

    def add(self, clusters: tuple[str, ...], answers: list[Answer], replies: int, absent: int) -> None:
        self.counts["prompts"] += 1
        if absent or len(answers) < replies:
            self.counts["error" if len(answers) < replies else "missing"] += 1
        if answers:
            unread = truncated = mass = 0.0
            for answer in answers:
                unread += answer.status != "ok"
                truncated += answer.status == "truncated"
                mass += math.nan if answer.mass is None else answer.mass
            self._clusters.add(clusters)
            self._values.extend((unread / len(answers), truncated / len(answers), mass / len(answers)))

    def scores(self) -> Iterator[Score]:
        clusters = self._clusters.array()
        unread, truncated, mass = np.frombuffer(self._values).reshape(-1, 3).T
        yield Score("unparsed_rate", {}, rate(unread, clusters))
        if (chosen := ~np.isnan(mass)).any():
            yield Score("choice_mass", {}, mean_estimate(mass[chosen], clusters[chosen], (0, 1)))
        else:
            yield Score("truncated_rate", {}, rate(truncated, clusters))
        total = self.counts["prompts"]
        for status in UNANSWERED:
            yield Score(
                f"{status}_rate", {}, Estimate(self.counts[status] / total if total else None, n=total)
            )
