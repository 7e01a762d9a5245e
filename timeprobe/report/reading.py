"""From run folders to entries: `score`, and then one more pass over each suite's replies for all sections."""

from collections.abc import Iterator, Sequence
from typing import Any

from ..core.errors import TimeprobeError
from ..eval import Run, score
from ..eval.scoring import Read, read_answers
from . import frames, illusions, people, relations, samples, traces
from .entries import KINDS, Entry, kind, labels

GATHERERS = (frames, relations, illusions, people, traces)


def read_entries(runs: Sequence[Run]) -> list[Entry]:
    """Models in the order given, then people, then baselines."""
    seen = set()
    for run in runs:
        if run.path.resolve() in seen:
            raise TimeprobeError(f"{run.path} is given twice. Name each run once.")
        seen.add(run.path.resolve())
    names = [run.info["name"] for run in runs]
    runs = sorted(runs, key=lambda run: (KINDS.index(kind(run)), names.index(run.info["name"])))
    entries = []
    for run, label in zip(runs, labels(runs), strict=True):
        records = score(run)
        for suite in run.info["prompts"]:
            own = [record for record in records if record["suite"] == suite]
            entries.append(Entry(run, suite, label, own, _gathered(run, suite)))
    return entries


def _gathered(run: Run, suite: str) -> dict[str, Any]:
    """Each section reads for itself, but samples ride along with the first: a pass can take minutes."""
    picker = samples.Picker()

    def reads(pick: bool) -> Iterator[Read]:
        for read in read_answers(run, suite):
            if pick:
                picker.add(*read)
            yield read

    found: dict[str, Any] = {}
    for section in GATHERERS:
        if suite in section.SUITES:
            found[section.__name__] = section.gather(suite, reads(pick=not found))
    for _ in () if found else reads(pick=True):
        pass
    return found | {samples.__name__: picker.picked()}
