"""What makes a deadline's window open, for the generator, the checker and validation alike."""

from fractions import Fraction

from .jsonl import Row

KINDS = (
    "elapsed", "clock", "mixed_units", "calendar", "time_needed", "cascading", "overlapping",
    "misleading_cue",
)  # fmt: skip
FORMATS = ("conversational", "structured", "json", "stepwise")
POLARITIES = ("direct", "opposite")
MONTHS = (
    "January", "February", "March", "April", "May", "June", "July", "August", "September", "October",
    "November", "December",
)  # fmt: skip
SECONDS = {"seconds": 1, "minutes": 60, "hours": 3600, "days": 86_400, "weeks": 604_800}


def window(slack: int | Fraction) -> str | None:
    """From the deadline less the time elapsed and needed. English reads a tie both ways."""
    return None if slack == 0 else "open" if slack > 0 else "closed"


def choices(polarity: str) -> dict[str, str]:
    return {"YES": "open", "NO": "closed"} if polarity == "direct" else {"YES": "closed", "NO": "open"}


def label(meaning: str, polarity: str) -> str:
    return "YES" if choices(polarity)["YES"] == meaning else "NO"


def label_fault(row: Row) -> str | None:
    """How a row's window contradicts its seconds, if it has them."""
    if "deadline_s" not in row or "elapsed_s" not in row:
        return None
    right = window(row["deadline_s"] - row["elapsed_s"] - row.get("needed_s", 0))
    if right is None:
        return "the time used equals deadline_s exactly, which reads as both open and closed"
    return None if right == row["window"] else f"window is {row['window']}, but its seconds make it {right}"
