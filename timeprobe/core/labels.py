"""Whether a row's label follows from its own values, in the suites that have right answers."""

from . import deadlines, relations
from .jsonl import Row

_RULES = {"deadlines": deadlines.label_fault, "relations": relations.label_fault}


def label_fault(row: Row) -> str | None:
    """For a row that fits its schema."""
    rule = _RULES.get(row["suite"])
    return rule(row) if rule else None
