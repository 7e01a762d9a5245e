"""`deadlines`: is there still time? (Empirical Characterization of Temporal Constraint Processing in LLMs)

Each row is asked in every format and both polarities, which tells a bias to act from a bias to say YES.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import combinations
from typing import Any

from timeprobe.core.deadlines import FORMATS, KINDS, POLARITIES, choices, label
from timeprobe.core.jsonl import Row
from timeprobe.core.release import prompt_file
from timeprobe.core.spread import Place
from timeprobe.core.templates import Templates

from ..prompt import Item, Prompt
from ..statistics import Score
from ..statistics.counts import Counts, paired
from ..statistics.paired import benjamini_hochberg
from ..statistics.permutation import widest_gap
from . import Answered

MAX_NEW_TOKENS = 200
QUESTIONS = dict(zip(POLARITIES, ("question", "opposite_question"), strict=True))
SLICINGS = ((), ("format",), ("polarity",), ("kind",), ("domain",), ("margin",))
ACCURACY_SLICINGS = (("kind", "margin"), ("cue",))


def prompts(row: Row, templates: Templates) -> Iterator[Prompt]:
    for name in FORMATS:
        for polarity, field in QUESTIONS.items():
            if field in row:
                given = {"scenario": row["scenario"], "question": row[field], "format": name}
                chat = [{"role": "user", "content": templates.render(prompt_file("deadlines"), given)}]
                yield Prompt.of(row, {"format": name, "polarity": polarity}, chat, choices(polarity))


def place(row: Row) -> Place:
    return Place(row.get("kind", ""), row["template_id"], _twins(row))


def _twins(row: Row) -> str:
    """A user's twin ids may begin again in each template."""
    return f"{row['template_id']}\n{row['twin_id']}" if "twin_id" in row else str(row["id"])


def clusters(row: Row) -> tuple[str, ...]:
    return (row["template_id"],)


def oracle(prompt: Prompt) -> str:
    return label(prompt.row["window"], prompt.variant["polarity"])


def _slices(item: Item, slicings: Iterable[tuple[str, ...]]) -> list[dict[str, str]]:
    facts = item.row | item.variant
    if facts.pop("cue", "none") != "none":
        facts["cue"] = "agrees" if item.row["cue"] == item.row["window"] else "misleads"
    return [{key: facts[key] for key in keys} for keys in slicings if all(key in facts for key in keys)]


def tally(answers: Iterable[Answered]) -> Counts:
    counts = Counts((*FORMATS, *POLARITIES, *KINDS, "near", "far"))
    twins: dict[tuple[str, ...], dict[str, float]] = defaultdict(dict)
    for item, given in answers:
        row, asked, cluster = item.row, float(bool(given)), clusters(item.row)[0]
        draws = len(given) or 1
        share = {side: sum(a.value == side for a in given) / draws for side in ("open", "closed")}
        right, parsed = share[row["window"]], sum(share.values())
        closed = row["window"] == "closed"
        pair = twins[_twins(row), *item.variant.values()]
        if given:
            pair[row["window"]] = right
        for where in _slices(item, SLICINGS):
            counts.add("accuracy", where, cluster, right, asked)
            counts.add("closed_accuracy", where, cluster, closed * right, closed * asked)
            counts.add("false_positive_rate", where, cluster, closed * share["open"], closed * parsed)
            if len(pair) == 2:
                counts.add("both_twins_right", where, cluster, pair["open"] * pair["closed"])
        if len(pair) == 2:
            pair.clear()
        for where in _slices(item, ACCURACY_SLICINGS):
            counts.add("accuracy", where, cluster, right, asked)
        counts.add("yes_rate", {}, cluster, share[choices(item.variant["polarity"])["YES"]], parsed)
        if any(answer.strict is not None for answer in given):
            strict = sum(bool(a.strict) and a.value == row["window"] for a in given) / draws
            counts.add("strict_accuracy", {"format": item.variant["format"]}, cluster, strict)
    return counts


def scores(counts: Counts, tallies: Mapping[str, Any]) -> Iterator[Score]:
    yield from counts.scores()
    ratios = {name: counts.ratio("accuracy", {"format": name}) for name in FORMATS}
    yield Score("brittleness", {}, widest_gap(list(ratios.values())))
    yield Score("conversational_minus_structured", {}, paired(ratios["conversational"], ratios["structured"]))
    gaps = {pair: paired(*(ratios[name] for name in pair)) for pair in combinations(FORMATS, 2)}
    qs = benjamini_hochberg([gap.p for gap in gaps.values()], len(gaps))
    for ((first, second), gap), q in zip(gaps.items(), qs, strict=True):
        yield Score("accuracy_difference", {"format": first, "minus": second}, replace(gap, q=q))


def differences(counts: Counts, baseline: Counts) -> Iterator[Score]:
    return counts.minus(baseline)
