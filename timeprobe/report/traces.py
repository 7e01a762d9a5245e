"""Reasoning traces on illusions: how often they appeal to research, and their commonest words."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cache

import numpy as np

from ..core.illusions import ILLUSIONS, PERSPECTIVES
from ..core.jsonl import Row
from ..eval.parsing.markup import without_reasoning
from ..eval.replies import Reply
from ..eval.scoring import Read
from ..eval.statistics.counts import Counts
from ..eval.statistics.ratios import proportion
from ..eval.suites.illusions import PROTOCOLS, SIDES, clusters
from ..generators.fillers import read_list
from ..generators.library import Library
from .charts import Dots
from .entries import Entry, largest, of
from .exhibits import Exhibit, Table

SUITES = ("illusions",)
TOP = 10
_WORD = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)?")
_TAG = re.compile(r"</?\w+>|\[/?\w+\]")
_ALL = "all"


@dataclass(frozen=True)
class Gathered:
    appeals: list[Row]
    words: list[Row]


def trace_of(reply: Reply) -> str:
    """What a host returned as reasoning, and whatever the parser skips as such."""
    text = reply.get("text", "")
    answer = without_reasoning(text)
    before, _, after = text.rpartition(answer) if answer else (text, "", "")
    return _TAG.sub(" ", f"{reply.get('reasoning', '')} {before} {after}").strip()


def _words(text: str) -> list[str]:
    return [word.removesuffix("'s") for word in _WORD.findall(text.casefold().replace("’", "'"))]


@cache
def _listed(name: str) -> frozenset[str]:
    return frozenset(" ".join(_words(entry)) for entry in read_list(Library("fillers"), f"report/{name}.txt"))


def appeals_to_research(trace: str) -> bool:
    """Whole words within one sentence, whatever their case and the marks between them."""
    text = "".join(f" {' '.join(_words(sentence))} ." for sentence in re.split(r"[.!?;]", trace))
    return any(f" {phrase} " in text for phrase in _listed("research_appeals"))


def gather(suite: str, reads: Iterator[Read]) -> Gathered:
    appeals = Counts((_ALL, *ILLUSIONS, *PERSPECTIVES, *PROTOCOLS))
    # By protocol and illusion, then template: the traces that use each word. Every trace uses "".
    uses: dict[tuple[str, str], dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    for (_, row, variant, _), replies, _ in reads:
        traces = [trace for reply in replies if (trace := trace_of(reply))]
        if not traces or row.get("condition", "main") != "main":
            continue
        template, share = clusters(row)[0], sum(map(appeals_to_research, traces)) / len(traces)
        for illusion in (_ALL, row["illusion"]):
            where = {
                "illusion": illusion,
                "perspective": variant["perspective"],
                "protocol": variant["protocol"],
            }
            appeals.add("appeal_rate", where, template, share)
        skipped = _listed("stop_words").union(*(_words(row.get(key, "")) for key in (*SIDES, "focus")))
        for trace in traces:
            uses[variant["protocol"], row["illusion"]][template].update({"", *_words(trace)} - skipped)
    rates = [{"metric": metric} | where | asdict(rate) for metric, where, rate in appeals.scores()]
    return Gathered(rates, list(_top_words(uses)))


def _top_words(uses: dict[tuple[str, str], dict[str, Counter[str]]]) -> Iterator[Row]:
    for protocol in PROTOCOLS:
        own = {illusion: list(uses[protocol, illusion].values()) for illusion in ILLUSIONS}
        for illusion, templates in ({_ALL: [t for group in own.values() for t in group]} | own).items():
            totals = Counter[str]()
            for template in templates:
                totals.update(template)
            traces = np.array([template[""] for template in templates], dtype=float)
            for word in sorted(totals.keys() - {""}, key=lambda word: (-totals[word], word))[:TOP]:
                share = proportion(np.array([template[word] for template in templates], dtype=float), traces)
                yield {"illusion": illusion, "protocol": protocol, "word": word} | asdict(share)


def exhibits(entries: Sequence[Entry]) -> Iterator[Exhibit]:
    found = {entry.label: entry.gathered[__name__] for entry in of(entries, *SUITES)}
    rows = [{"model": label} | row for label, one in found.items() for row in one.appeals]
    notes = {"no_traces": [label for label, one in found.items() if rows and not one.appeals]}
    dots = Dots(
        "Share of traces that appeal to research", ("protocol",), "perspective", PERSPECTIVES, bars=True
    )
    yield Exhibit("appeals", [row for row in rows if row["illusion"] == _ALL], dots, notes=notes)
    yield Exhibit("appeal_values", rows, Table(("model", "perspective", "protocol"), "illusion"))
    words = Dots("Share of traces", ("illusion", "protocol"), y="word", across=3, bars=True, shared=False)
    talkers = largest(entry for entry in of(entries, *SUITES) if found[entry.label].words)
    for label in [entry.label for entry in talkers]:
        yield Exhibit("words", [{"model": label} | row for row in found[label].words], words, (label,))
    if not talkers:
        yield Exhibit("words", [], words, ("each model",))
