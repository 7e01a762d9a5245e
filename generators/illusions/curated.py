"""The `curated` split: pairs that a model read and edited one by one, kept as records among the fillers."""

import re

from timeprobe.core.errors import TimeprobeError, unknown
from timeprobe.core.illusions import LENGTHS, MAX_WORD_GAP, word_gap

from ..fillers import read_records
from ..library import Library
from ..wording import Character
from .lint import Lint
from .matching import Drawn
from .stories import Pair, StoryTemplate

FIELDS = ("template", "length", "draft_control", "draft_experimental", "control", "experimental")


def curated_pairs(
    fillers: Library, templates: list[StoryTemplate], people: list[Character], lint: Lint
) -> list[Drawn]:
    by_id = {template.id: template for template in templates}
    names = {person.name for person in people}
    pairs: dict[str, Drawn] = {}
    for file in fillers.names("illusions/curated"):
        for line, record in read_records(fillers, file, FIELDS, optional=("focus",)):
            where = f"{fillers.path(file)}, line {line}"
            if record["template"] not in by_id:
                raise TimeprobeError(f'{where}: there is no template "{record["template"]}".')
            if record["length"] not in LENGTHS:
                raise unknown("length", record["length"], LENGTHS, where)
            pair = Pair(record["control"], record["experimental"])
            if fault := next(lint.faults(*pair), None):
                raise TimeprobeError(f"{where}: {fault}.")
            if abs(word_gap(*pair)) > MAX_WORD_GAP:
                raise TimeprobeError(f"{where}: the stories are more than {MAX_WORD_GAP} words apart.")
            stem = f"{record['template']}-curated-{record['length']}"
            key = f"{stem}-{1 + sum(other.startswith(stem) for other in pairs)}"
            pairs[key] = Drawn(
                key,
                by_id[record["template"]],
                record["length"],
                "main",
                next((word for word in re.findall(r"\w+", pair.control) if word in names), ""),
                record.get("focus", ""),
                pair,
                Pair(record["draft_control"], record["draft_experimental"]),
                "model-edited",
            )
    return list(pairs.values())
