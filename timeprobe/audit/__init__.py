"""`audit`: what trivial strategies score on a release, with its duplicates, balance and text faults.

Each suite's checks are a module of its name here, with a function `checks(release, split, rows)`.
"""

from collections import Counter
from collections.abc import Iterable
from importlib import import_module
from typing import Any

from ..core.files import PathLike
from ..core.loading import load
from ..core.release import Release, split_file
from ..eval import prompts
from .finding import Finding

__all__ = ["audit"]


def audit(release: Release | PathLike) -> list[dict[str, Any]]:
    """One record per check. `ok` is false past a threshold, and null where there is none.

    Derived splits hold every combination of their events, so they have nothing to audit.
    """
    release = load(release)
    records = []
    for suite, splits in release.splits.items():
        for split in splits:
            if not release.manifest["files"][split_file(suite, split)].get("derived"):
                rows = list(release.rows(suite, split))
                own: Iterable[Finding] = import_module(f".{suite}", __name__).checks(release, split, rows)
                findings = [_repeated_prompts(release, suite, split), *own]
                records += [{"suite": suite, "split": split, **finding.record()} for finding in findings]
    return records


def _repeated_prompts(release: Release, suite: str, split: str) -> Finding:
    texts = Counter(hash(str(prompt["messages"])) for prompt in prompts(release, suites=suite, split=split))
    return Finding("repeated_prompts", {}, texts.total() - len(texts), texts.total(), most=0)
