"""Relations: accuracy by kind of question, and which relation is taken for which."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict

from ..core.intervals import RELATIONS
from ..core.jsonl import Row
from ..eval.scoring import Read
from ..eval.statistics.counts import Counts
from ..eval.suites import Answered, suite_named
from .charts import Dots, Heat
from .entries import Entry, of, rows_of
from .exhibits import Exhibit, Table

SUITES = ("relations",)
REPLIES = (*RELATIONS, "unparsed")


def gather(suite: str, reads: Iterator[Read]) -> list[Row]:
    counts, clusters = Counts(RELATIONS), suite_named(suite).clusters
    for item, given in (Answered.of(item, answers) for item, _, answers in reads):
        if given and item.row["kind"] == "identify":
            named = [answer.value or "unparsed" for answer in given]
            for reply in REPLIES:
                share = named.count(reply) / len(named)
                counts.add(reply, {"relation": item.row["answer"]}, clusters(item.row)[0], share)
    return [where | {"reply": reply} | asdict(share) for reply, where, share in counts.scores()]


def exhibits(entries: Sequence[Entry]) -> Iterator[Exhibit]:
    own = of(entries, *SUITES)
    rows = [{"kind": "all"} | row for row in rows_of(own, "accuracy")] + rows_of(own, "accuracy", "kind")
    yield Exhibit("accuracy", rows, Dots("Accuracy", ("kind",), bars=True))
    yield Exhibit("accuracy_values", rows, Table(column="kind"))
    axes = ("Relation named", "True relation")
    heat = Heat("Share of replies", ("model",), "reply", "relation", REPLIES, RELATIONS, axes, across=4)
    yield Exhibit("confusion", [{"model": e.label} | row for e in own for row in e.gathered[__name__]], heat)
