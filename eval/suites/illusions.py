"""`illusions`: which of two stories felt longer? (The Machine's Internal Clock, arXiv 2608.15394)

Each pair is asked in both orders, from both perspectives, under both protocols. Perspectives are
never pooled, and the control conditions are reported apart.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from timeprobe.core.illusions import CONDITIONS, ILLUSIONS, LENGTHS, PERSPECTIVES, SUBTYPES, expected
from timeprobe.core.jsonl import Row
from timeprobe.core.release import prompt_file
from timeprobe.core.seeds import hash64
from timeprobe.core.spread import Place
from timeprobe.core.templates import Templates

from ..prompt import Prompt
from ..statistics import Estimate, Score
from ..statistics.linear import Term, linear, mean_of_rates, sums
from ..statistics.paired import benjamini_hochberg, mcnemar
from ..statistics.ratios import proportion
from . import Answered

MAX_NEW_TOKENS = 512
CLUSTERS_PARTICIPANTS = True
SIDES = ("experimental", "control")
# Each label is one token in common tokenizers, which "Same" is not.
PROTOCOLS = {"2way": {}, "4way": {"Neither": "same", "Unknown": "cannot_tell"}}
# What main pairs are sliced by, and how many tests Benjamini-Hochberg's family holds under one protocol.
SLICINGS = {
    ("illusion",): len(ILLUSIONS) * len(PERSPECTIVES),
    ("subtype",): len(SUBTYPES) * len(PERSPECTIVES),
    ("illusion", "length"): None,
    (): None,
}
CONTROL_SLICINGS = (("condition",), ("condition", "illusion"))
# The fields of a `Vote` that count a metric's successes and its trials. None counts every vote.
METRICS = {
    "p_experimental": ("experimental", "decisive"),
    "p_expected": ("expected", "decisive"),
    "decisive_rate": ("decisive", None),
    "position_bias": ("experimental", "decisive"),
}
_ORDER = {
    name: n
    for n, name in enumerate((*ILLUSIONS, *SUBTYPES, *LENGTHS, *CONDITIONS, *PERSPECTIVES, *PROTOCOLS))
}


def prompts(row: Row, templates: Templates) -> Iterator[Prompt]:
    for (first, second), perspective, protocol in product((SIDES, SIDES[::-1]), PERSPECTIVES, PROTOCOLS):
        asked = {"perspective": perspective, "protocol": protocol}
        stories = {"one": row[first], "two": row[second], "focus": row.get("focus", "")}
        text = templates.render(prompt_file("illusions"), stories | asked)
        choices = {"One": first, "Two": second, **PROTOCOLS[protocol]}
        yield Prompt.of(row, asked | {"first": first}, [{"role": "user", "content": text}], choices)


def _condition(row: Row) -> str:
    return str(row.get("condition", "main"))


def place(row: Row) -> Place:
    return Place(
        row["subtype"] if _condition(row) == "main" else _condition(row), row["template_id"], row["id"]
    )


def clusters(row: Row) -> tuple[str, ...]:
    return (row["template_id"],)


def oracle(prompt: Prompt) -> str:
    """What the literature predicts. Of a control pair: "same" if that is offered, else a coin's side."""
    row, labels = prompt.row, {meaning: label for label, meaning in (prompt.choices or {}).items()}
    if _condition(row) == "main":
        return labels[expected(row["illusion"], prompt.variant["perspective"])]
    return labels.get("same", labels[SIDES[hash64("oracle", row["id"]) % 2]])


class Vote(NamedTuple):
    """What a model or one person made of one prompt, as shares of the draws that were parsed."""

    pair: str
    first: str
    template: str
    participant: str
    experimental: float
    expected: float
    decisive: float
    weight: float = 1.0


# A slice's keys, then its values. A slice that was asked about has an entry even if nothing was parsed.
Tally = dict[tuple[str, ...], dict[tuple[str, ...], list[Vote]]]


def tally(answers: Iterable[Answered]) -> Tally:
    slices: Tally = defaultdict(lambda: defaultdict(list))
    for (_, row, variant, _), given in answers:
        meanings = defaultdict(list)
        for answer in given:
            if answer.status == "ok":
                meanings[answer.participant].append(answer.value)
        counted = (SIDES[:1], (expected(row["illusion"], variant["perspective"]),), SIDES)
        votes = [
            Vote(row["id"], variant["first"], clusters(row)[0], who, *(_share(said, c) for c in counted))
            for who, said in meanings.items()
        ]
        for keys in SLICINGS if _condition(row) == "main" else CONTROL_SLICINGS:
            if all(name in row for name in keys):
                slices[keys][
                    (*(row[name] for name in keys), variant["perspective"], variant["protocol"])
                ] += votes
    return slices


def _share(meanings: list[Any], counted: tuple[str, ...]) -> float:
    return sum(meaning in counted for meaning in meanings) / len(meanings)


def scores(slices: Tally, tallies: Mapping[str, Any]) -> Iterator[Score]:
    return _scored(_estimate, slices)


def differences(slices: Tally, baseline: Tally) -> Iterator[Score]:
    return _scored(_difference, slices, baseline)


def _scored(estimator: Callable[..., Estimate], *tallies: Tally) -> Iterator[Score]:
    """Every metric of every slice. The estimator is given the metric, and the slice's votes in each tally."""
    for keys in (*SLICINGS, *CONTROL_SLICINGS):
        found = [
            Score(
                metric,
                dict(zip((*keys, "perspective", "protocol"), values, strict=True)),
                estimator(metric, *(slices[keys][values] for slices in tallies)),
            )
            for values in sorted(
                tallies[0][keys], key=lambda values: [(_ORDER.get(v, 99), v) for v in values]
            )
            for metric in METRICS
            if metric != "p_expected" or "condition" not in keys
        ]
        family = SLICINGS.get(keys)
        yield from _adjusted(found, family) if family else found


def _estimate(metric: str, votes: list[Vote]) -> Estimate:
    tested = metric != "decisive_rate"
    if _by_people(votes):
        terms = _terms(metric, votes, by_order=True)
        return linear(terms, bounds=(-1, 1)) if metric == "position_bias" else mean_of_rates(terms, tested)
    votes = _in_both_orders(votes)
    terms = _terms(metric, votes, by_order=False)
    if metric == "position_bias":
        return replace(linear(terms), p_mcnemar=_mcnemar(votes))
    (term,) = terms
    return proportion(sums(term.successes, term.templates), sums(term.trials, term.templates), tested)


def _difference(metric: str, votes: list[Vote], baseline: list[Vote]) -> Estimate:
    """People see one order each, so beside them a model too is scored by order, on their mix of prompts."""
    people = _by_people(votes) or _by_people(baseline)
    sides = _weighed_alike(votes, baseline) if people else map(_in_both_orders, (votes, baseline))
    ours, theirs = (_terms(metric, side, by_order=people) for side in sides)
    reach = 2.0 if metric == "position_bias" else 1.0
    return linear(ours, theirs, (-reach, reach))


def _by_people(votes: list[Vote]) -> bool:
    return any(vote.participant for vote in votes)


def _in_both_orders(votes: list[Vote]) -> list[Vote]:
    orders = Counter(vote.pair for vote in votes)
    return [vote for vote in votes if orders[vote.pair] == 2]


def _weighed_alike(*sides: list[Vote]) -> Iterator[list[Vote]]:
    """On each side, a prompt weighs as much as the most votes that it has on either."""
    counts = [Counter((vote.pair, vote.first) for vote in votes) for votes in sides]
    most = counts[0] | counts[1]
    for votes, count in zip(sides, counts, strict=True):
        yield [v._replace(weight=most[v.pair, v.first] / count[v.pair, v.first]) for v in votes]


def _terms(metric: str, votes: list[Vote], by_order: bool) -> list[Term]:
    """The ratios that make up a metric: one of all the votes, or one for each order."""
    successes, trials = METRICS[metric]

    def term(factor: float, firsts: tuple[str, ...]) -> Term:
        def column(field: str) -> Any:
            return np.array([getattr(vote, field) for vote in votes if vote.first in firsts])

        counted = column(successes)
        tried = column(trials) if trials else np.ones(len(counted))
        people = column("participant") if _by_people(votes) else None
        return Term(factor, counted, tried, column("template"), people, column("weight"))

    if metric == "position_bias":
        return [term(1, SIDES[:1]), term(-1, SIDES[1:])]
    return [term(0.5, SIDES[:1]), term(0.5, SIDES[1:])] if by_order else [term(1, SIDES)]


def _mcnemar(votes: list[Vote]) -> float | None:
    """Of the pairs on which the order changed the side that most draws chose."""
    leanings: dict[str, dict[str, int]] = defaultdict(dict)
    for vote in votes:
        leanings[vote.pair][vote.first] = (vote.experimental > 0.5) - (
            vote.decisive - vote.experimental > 0.5
        )
    counts = Counter(tuple(leaning[first] for first in SIDES) for leaning in leanings.values())
    discordant = counts[1, -1], counts[-1, 1]
    return mcnemar(*discordant) if any(discordant) else None


def _adjusted(found: list[Score], family: int) -> list[Score]:
    """With q values. Each metric has a family of its own under each protocol."""
    families: dict[tuple[str, str], list[int]] = defaultdict(list)
    for index, score in enumerate(found):
        families[score.metric, score.slice["protocol"]].append(index)
    adjusted = list(found)
    for members in families.values():
        for index, q in zip(
            members, benjamini_hochberg([found[i].estimate.p for i in members], family), strict=True
        ):
            adjusted[index] = found[index]._replace(estimate=replace(found[index].estimate, q=q))
    return adjusted
