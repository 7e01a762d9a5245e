"""`relations`: which of Allen's (1983) 13 relations holds, does this one, and could it?"""

from collections.abc import Iterable, Iterator, Mapping
from string import ascii_uppercase
from typing import Any

from timeprobe.core.intervals import RELATIONS
from timeprobe.core.jsonl import Row
from timeprobe.core.relations import KINDS
from timeprobe.core.release import prompt_file
from timeprobe.core.seeds import shuffled
from timeprobe.core.spread import Place
from timeprobe.core.templates import Templates

from ..prompt import Prompt
from ..statistics import Score
from ..statistics.counts import Counts
from . import Answered

MAX_NEW_TOKENS = 256
YES_NO = {"YES": "yes", "NO": "no"}
# A row counts in each slicing whose fields it has.
SLICINGS = ((), ("kind",), ("relation",), ("kind", "answer"), ("kind", "relation"), ("kind", "asked"))


def prompts(row: Row, templates: Templates) -> Iterator[Prompt]:
    options = {}
    if row["kind"] == "identify":
        order = row.get("options") or shuffled(RELATIONS, "relations", row["id"])
        options = dict(zip(ascii_uppercase, order, strict=False))
    fields = {name: row[name] for name in ("kind", "scenario", "question")} | {"options": options}
    text = templates.render(prompt_file("relations"), fields)
    yield Prompt.of(row, {}, [{"role": "user", "content": text}], options or dict(YES_NO))


def place(row: Row) -> Place:
    return Place(row["kind"], row["template_id"], str(row.get("twin_id", row["id"])))


def clusters(row: Row) -> tuple[str, ...]:
    return (row["template_id"],)


def oracle(prompt: Prompt) -> str:
    return next(label for label, meaning in (prompt.choices or {}).items() if meaning == prompt.row["answer"])


def tally(answers: Iterable[Answered]) -> Counts:
    counts = Counts((*KINDS, *RELATIONS, *YES_NO.values()))
    for (_, row, _, _), given in answers:
        right = sum(answer.value == row["answer"] for answer in given) / max(len(given), 1)
        # The answer to `identify` is its relation, which a user's own row need not repeat.
        fields = {"kind": "identify", "relation": row["answer"]} if row["kind"] == "identify" else row
        for keys in SLICINGS:
            if all(key in fields for key in keys):
                counts.add(
                    "accuracy", {key: fields[key] for key in keys}, clusters(row)[0], right, bool(given)
                )
    return counts


def scores(counts: Counts, tallies: Mapping[str, Any]) -> list[Score]:
    return _in_order(counts.scores())


def differences(counts: Counts, baseline: Counts) -> list[Score]:
    return _in_order(counts.minus(baseline))


def _in_order(found: Iterable[Score]) -> list[Score]:
    return sorted(found, key=lambda score: SLICINGS.index(tuple(score.slice)))
