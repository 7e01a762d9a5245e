"""`score`: read a run's replies, and turn the answers into flat records with intervals."""

import logging
import math
import os
from array import array
from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any

import numpy as np

from timeprobe.core import jsonl
from timeprobe.core.errors import TimeprobeError
from timeprobe.core.files import PathLike, staged
from timeprobe.core.progress import progress

from .parsing import UNANSWERED, Answer, read_reply
from .prompt import Item
from .replies import Index, Reply, failed, scan
from .run import ANSWERS, REPLIES, Run, read_items
from .statistics import Estimate, Floats, Ints, Score
from .statistics.jackknife import Clusters, mean_estimate
from .statistics.ratios import rate
from .suites import Answered, suite_named

log = logging.getLogger(__name__)

Read = tuple[Item, list[Reply], list[Answer]]


def score(run: Run | PathLike) -> list[dict[str, Any]]:
    """One record per suite, metric and slice. Also writes `answers.jsonl`, unless the run is read-only.

    While any prompt is missing or failed, every record has `complete` false.
    """
    run = Run(run)
    coverages = {suite: Coverage() for suite in run.info["prompts"]}
    with _answers_file(run) as write:
        tallies = tally_run(run, coverages, write=write)
    counts = sum((coverage.counts for coverage in coverages.values()), Counter[str]())
    complete = not (counts["missing"] or counts["error"])
    if not complete:
        log.warning(
            f"The scores are incomplete: of {counts['prompts']:,} prompts, {counts['missing']:,} are missing "
            f"and {counts['error']:,} failed. Those are left out of every denominator."
        )
    return [
        record(suite, found) | {"complete": complete}
        for suite, coverage in coverages.items()
        for found in (*coverage.scores(), *suite_named(suite).scores(tallies[suite], tallies))
    ]


def record(suite: str, found: Score) -> dict[str, Any]:
    return {"suite": suite, "metric": found.metric, "slice": found.slice, **asdict(found.estimate)}


def by_people(run: Run) -> bool:
    """Whether the run is a study's, or its imported replies name their participants."""
    first = next((reply for _, reply in scan(run.path / REPLIES) if not failed(reply)), {})
    return bool(run.info["settings"].get("people") or first.get("participant"))


def read_answers(run: Run, suite: str) -> Iterator[Read]:
    """Each of a suite's prompts with its raw replies and how each was read, errors included.

    Nothing is written. `Answered.of(item, answers)` is what a suite's `tally` takes.
    """
    with (run.path / REPLIES).open("rb") as replies:
        yield from _read(run, suite, Index(run.path / REPLIES, replies))


def tally_run(
    run: Run,
    coverages: dict[str, "Coverage"],
    only: Container[str] | None = None,
    write: Callable[[bytes], object] | None = None,
) -> dict[str, Any]:
    """The tally of each suite in `coverages`, which are filled on the way. `only` holds prompt ids."""
    draws = run.info["settings"].get("draws", 1)

    def answered(suite: str, reads: Iterable[Read]) -> Iterator[Answered]:
        clusters, coverage = suite_named(suite).clusters, coverages[suite]
        for item, replies, answers in reads:
            absent = max(draws - len(replies), 0)
            if write:
                for reply, answer in zip(replies, answers, strict=True):
                    write(_line(item, reply, answer))
                write(_line(item, {}, Answer("missing")) * absent)
            given = Answered.of(item, answers)
            coverage.count(len(answers) - len(given.answers), absent)
            if only is None or item.id in only:
                coverage.add(clusters(item.row), given.answers)
                yield given

    with (run.path / REPLIES).open("rb") as file:
        index = Index(run.path / REPLIES, file)
        tallies = {
            suite: suite_named(suite).tally(answered(suite, _read(run, suite, index))) for suite in coverages
        }
    if coverages.keys() == run.info["prompts"].keys():
        index.check_all_taken()
    for suite in coverages if by_people(run) else ():
        if coverages[suite].answered and not getattr(suite_named(suite), "CLUSTERS_PARTICIPANTS", False):
            log.warning(
                f"{run.path}: {suite} averages people within a prompt, so its intervals leave out how "
                "people differ, and may be too narrow."
            )
    return tallies


def _read(run: Run, suite: str, index: Index) -> Iterator[Read]:
    """Each person sees only some prompts, so one that nobody saw was never asked."""
    people = by_people(run)
    for item in progress(read_items(run, suite), f"scoring {suite}", run.info["prompts"][suite]["count"]):
        replies = index.take(item.id)
        for reply in replies:
            if bool(reply.get("participant")) != people and not failed(reply):
                raise TimeprobeError(
                    f'{run.path / REPLIES}: some replies have a "participant" and some have none (see '
                    f"prompt {item.id}). People and a model cannot be pooled: import them as two runs."
                )
        if replies or not people:
            yield item, replies, [read_reply(reply, item.choices) for reply in replies]


@contextmanager
def _answers_file(run: Run) -> Iterator[Callable[[bytes], object] | None]:
    if not os.access(run.path, os.W_OK):
        log.warning(f"{run.path} is read-only, so its {ANSWERS} is not written.")
        yield None
        return
    with staged(run.path / ANSWERS) as draft, draft.open("wb") as file:
        yield file.write


def _line(item: Item, reply: Reply, answer: Answer) -> bytes:
    line = {"id": item.id, "status": answer.status, "answer": answer.value}
    if answer.mass is not None:
        line["mass"] = answer.mass
    for key in ("draw", "participant"):
        if key in reply:
            line[key] = reply[key]
    return jsonl.line(line)


class Coverage:
    """What every suite reports: how many prompts were answered, and how many answers could be read."""

    def __init__(self, cluster_numbers: dict[str, int] | None = None) -> None:
        self.counts = Counter[str]()
        self._clusters = Clusters(cluster_numbers)
        self._values = array("d")  # Per answered prompt: the shares unread and truncated, and the mass.

    @property
    def answered(self) -> int:
        return len(self._values) // 3

    def count(self, errors: int, absent: int) -> None:
        self.counts["prompts"] += 1
        if errors or absent:
            self.counts["error" if errors else "missing"] += 1

    def add(self, clusters: tuple[str, ...], answers: list[Answer]) -> None:
        if answers:
            unread = truncated = mass = 0.0
            for answer in answers:
                unread += answer.status != "ok"
                truncated += answer.status == "truncated"
                mass += math.nan if answer.mass is None else answer.mass
            self._clusters.add(clusters)
            self._values.extend((unread / len(answers), truncated / len(answers), mass / len(answers)))

    def unread(self) -> tuple[Floats, Ints]:
        """Each answered prompt's share of replies that could not be read, and its clusters."""
        return np.frombuffer(self._values)[::3], self._clusters.array()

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
