"""`eval --checker`: a model that only extracts, with exact code behind it."""

from timeprobe.core.errors import TimeprobeError

from ..selection import Suites

SUITE = "deadlines"


def checked_suites(suites: Suites, mode: str) -> str:
    if mode != "generate":
        raise TimeprobeError("--checker has the model write JSON, so it needs --mode generate.")
    if others := sorted(({suites} if isinstance(suites, str) else set(suites or ())) - {SUITE}):
        raise TimeprobeError(f"--checker decides {SUITE} only, not {others[0]}. Make that another run.")
    return SUITE


class Hybrid:
    pass
