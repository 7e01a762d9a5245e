"""`illusions`: which of two stories felt longer? (The Machine's Internal Clock, arXiv 2608.15394)

Each pair is asked in both orders, from both perspectives, under both protocols. Perspectives are
never pooled, and the control conditions are reported apart.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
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
from ..statistics import Score
from ..statistics.paired import benjamini_hochberg, difference, mcnemar
from ..statistics.ratios import proportion
from . import Answered

MAX_NEW_TOKENS = 512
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


class Judged(NamedTuple):
    """One pair, from one perspective under one protocol, with both orders parsed."""

    cluster: str
    reverses: bool  # Whether the control story is the one expected.
    # Shares of the parsed draws, with the experimental story first and second.
    experimental: tuple[float, float]
    decisive: tuple[float, float]


# A slice's keys, then its values. A slice that was asked about has an entry even if nothing was parsed.
Tally = dict[tuple[str, ...], dict[tuple[str, ...], list[Judged]]]


def tally(answers: Iterable[Answered]) -> Tally:
    slices: Tally = defaultdict(lambda: defaultdict(list))
    waiting: dict[tuple[str, ...], dict[str, list[object]]] = defaultdict(dict)
    for (_, row, variant, _), given in answers:
        key = (row["id"], variant["perspective"], variant["protocol"])
        waiting[key][variant["first"]] = [answer.value for answer in given if answer.status == "ok"]
        if len(waiting[key]) < 2:
            continue
        first, second = map(waiting.pop(key).__getitem__, SIDES)
        judged = []
        if first and second:
            chosen = (_share(first, SIDES[:1]), _share(second, SIDES[:1]))
            reverses = expected(row["illusion"], variant["perspective"]) == "control"
            judged = [
                Judged(clusters(row)[0], reverses, chosen, (_share(first, SIDES), _share(second, SIDES)))
            ]
        for keys in SLICINGS if _condition(row) == "main" else CONTROL_SLICINGS:
            if all(name in row for name in keys):
                slices[keys][(*(row[name] for name in keys), *key[1:])] += judged
    return slices


def _share(meanings: list[object], counted: tuple[str, ...]) -> float:
    return sum(meaning in counted for meaning in meanings) / len(meanings)


def scores(slices: Tally, tallies: Mapping[str, Any]) -> Iterator[Score]:
    for keys in (*SLICINGS, *CONTROL_SLICINGS):
        found = [
            score
            for values in sorted(slices[keys], key=lambda values: [(_ORDER.get(v, 99), v) for v in values])
            for score in _metrics(
                slices[keys][values], dict(zip((*keys, "perspective", "protocol"), values, strict=True))
            )
        ]
        family = SLICINGS.get(keys)
        yield from _adjusted(found, family) if family else found


def _metrics(pairs: list[Judged], where: dict[str, str]) -> Iterator[Score]:
    _, cluster = np.unique([pair.cluster for pair in pairs], return_inverse=True)
    chosen = np.array([pair.experimental for pair in pairs]).reshape(-1, 2)
    decisive = np.array([pair.decisive for pair in pairs]).reshape(-1, 2)

    def sums(values: Any) -> Any:
        return np.bincount(cluster, values).astype(float)

    trials = sums(decisive.sum(axis=1))
    yield Score("p_experimental", where, proportion(sums(chosen.sum(axis=1)), trials, test=True))
    if "condition" not in where:
        reverses = np.array([pair.reverses for pair in pairs], dtype=bool)[:, None]
        predicted = np.where(reverses, decisive - chosen, chosen)
        yield Score("p_expected", where, proportion(sums(predicted.sum(axis=1)), trials, test=True))
    yield Score("decisive_rate", where, proportion(trials, sums(np.full(len(pairs), 2.0))))

    bias = difference(*((sums(chosen[:, order]), sums(decisive[:, order])) for order in (0, 1)))
    for_it, against = chosen > 0.5, decisive - chosen > 0.5
    discordant = int((for_it[:, 0] & against[:, 1]).sum()), int((against[:, 0] & for_it[:, 1]).sum())
    yield Score(
        "position_bias", where, replace(bias, p_mcnemar=mcnemar(*discordant) if any(discordant) else None)
    )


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
