"""The seam between the run and a suite. Each suite is a module of its name here."""

from collections.abc import Iterable, Mapping
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple, Protocol, cast

from timeprobe.core import schemas
from timeprobe.core.errors import TimeprobeError
from timeprobe.core.jsonl import Row
from timeprobe.core.spread import Place
from timeprobe.core.templates import Templates

from ..parsing import UNANSWERED, Answer
from ..prompt import Item, Prompt
from ..statistics import Score


class Answered(NamedTuple):
    item: Item
    answers: list[Answer]  # One per draw or participant. Errors are left out, so there may be none.

    @classmethod
    def of(cls, item: Item, answers: Iterable[Answer]) -> "Answered":
        return cls(item, [answer for answer in answers if answer.status not in UNANSWERED])


class Suite(Protocol):
    """What `eval/suites/SUITE.py` defines."""

    MAX_NEW_TOKENS: int

    def prompts(self, row: Row, templates: Templates) -> Iterable[Prompt]: ...

    def place(self, row: Row) -> Place:
        """How `--limit` samples the row."""

    def clusters(self, row: Row) -> tuple[str, ...]:
        """The row's one or two clusters, for every statistic."""

    def oracle(self, prompt: Prompt) -> str:
        """The label that `baseline:oracle` gives."""

    def tally(self, answers: Iterable[Answered]) -> Any:
        """What `scores` needs, from one pass over every prompt."""

    def scores(self, tally: Any, tallies: Mapping[str, Any]) -> Iterable[Score]:
        """`tallies` has those of all the run's suites, for contrasts between them."""

    def differences(self, tally: Any, baseline: Any) -> Iterable[Score]:
        """`tally` minus `baseline`, paired. Both were tallied on the prompts that both runs answered."""


@cache
def suite_named(name: str) -> Suite:
    if name not in schemas.suites():
        raise TimeprobeError(f"This timeprobe does not know the suite {name}. Upgrade it.")
    return cast(Suite, import_module(f".{name}", __package__))
