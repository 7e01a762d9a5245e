"""How frames rows are sampled: by relation and log distance, with mirror images kept together."""

from .jsonl import Row
from .spread import Place


def _stratum(row: Row) -> str:
    distance = abs(row["distance_days"])
    return f"{len(str(distance))} digits" if distance else str(row["relation"])


def deictic_place(row: Row) -> Place:
    """An event seen from equally far before and after is one unit."""
    gap = abs(row["distance_days"]) or row["now"]
    return Place(_stratum(row), row["event_id"], f"{row['event_id']}\n{gap}")


# A pair holds a relation one way and its inverse the other, and counts under the first.
_INVERSE = {
    "met_by": "meets",
    "overlapped_by": "overlaps",
    "started_by": "starts",
    "during": "contains",
    "finishes": "finished_by",
}


def sequential_place(row: Row) -> Place:
    """Both orders of a pair are one unit.

    Its cluster is the event that starts first, so that one long event cannot fill `contains`.
    """
    (_, first), (_, second) = sorted(
        [(row["start"], row["event_id"]), (row["reference_start"], row["reference_id"])]
    )
    stratum = _stratum(row)
    return Place(_INVERSE.get(stratum, stratum), first, f"{first}\n{second}")
