"""The events of a release, and what its manifest says of them."""

import logging
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

from timeprobe.core.files import PathLike
from timeprobe.core.frames import CANARY
from timeprobe.core.jsonl import Row

from ..aliases import aliases
from ..config import size
from ..library import Library
from .columns import Columns
from .file import read_events
from .sampling import count_relations, sample
from .synthetic import synthetic_events

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Config:
    count: int = size(321, 2, 10_000)
    pairs_per_relation: int = size(20, 0, 1000)


@dataclass(frozen=True)
class Chosen:
    rows: list[Row]
    origin: dict[str, Any]
    dropped: dict[str, int]


def choose(
    config: Config,
    seed: int,
    fillers: Library,
    file: PathLike | None,
    columns: Columns,
    date_order: str | None,
) -> Chosen:
    origin: dict[str, Any]
    if file is None:
        events = synthetic_events(config.count, config.pairs_per_relation, seed)
        origin, dropped = {"source": "synthetic"}, {}
    else:
        found = read_events(Path(file), columns, date_order)
        events = sample(found.events, config.count, config.pairs_per_relation, seed)
        origin, dropped = {"source": "file", **found.origin}, found.dropped
        origin["january_first"] = sum(event.on_january_first for event in found.events)
        origin["sampled_january_first"] = sum(event.on_january_first for event in events)
        if len(events) < config.count:
            log.warning(f"{file} has {len(events):,} usable events, not {config.count:,}, so all are taken.")
        if origin["january_first"]:
            log.warning(
                f"{origin['january_first']:,} usable events ({origin['sampled_january_first']:,} of those "
                "sampled) start or end on 1 January, which may stand for a whole year."
            )

    pairs = count_relations(events)
    if thin := [f"{name} ({count})" for name, count in pairs.items() if count < config.pairs_per_relation]:
        log.warning(f"Thin relations, with under {config.pairs_per_relation} pairs: {', '.join(thin)}.")
    events.sort(key=lambda event: (event.span, event.id))
    rows = [
        {
            "id": event.id,
            "label": event.label,
            "alias": alias,
            "start": date.fromordinal(event.span.start).isoformat(),
            "end": date.fromordinal(event.span.end).isoformat(),
            "canary": CANARY,
        }
        for event, alias in zip(events, aliases(len(events), seed, fillers), strict=True)
    ]
    return Chosen(rows, origin | {"sampled": len(rows), "pairs": pairs}, dropped)
