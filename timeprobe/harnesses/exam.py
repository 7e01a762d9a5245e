"""What both harnesses are given: one suite's prompts, and the figures to print for their answers."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean

from ..eval.importing.logs import Origin
from ..eval.parsing import Answer
from ..eval.prompt import Item
from ..eval.selection import Selection
from ..eval.suites import Answered, suite_named


class Exam:
    def __init__(self, suite: str, release: object, split: str, limit: int | None) -> None:
        given = None if release is None else str(release)  # Both harnesses read `1.0` as a number.
        selection = Selection(given, suite, split, limit)
        self.suite, self.version = suite_named(suite), selection.release.version
        self.prompts = list(selection.prompts(suite))
        where = str(Path(given).resolve()) if given and Path(given).exists() else given or self.version
        self.origin = Origin(where, selection.release.hash, suite, split, limit)

    def figures(self, answers: Mapping[str, Sequence[Answer]]) -> dict[str, float | None]:
        """The suite's own metrics on its broadest slices, from the answers to each prompt id.

        A mean of per-sample scores, which is what a harness would take, is none of these. There are no
        standard errors, since a harness would treat the prompts of one template as independent.
        """
        answered = [
            Answered.of(
                Item(prompt.id, prompt.row, prompt.variant, prompt.choices), answers.get(prompt.id, ())
            )
            for prompt in self.prompts
        ]
        tally = self.suite.tally(answered)
        scores = list(self.suite.scores(tally, {self.origin.suite: tally}))
        broadest = min((len(score.slice) for score in scores), default=0)
        unread = [fmean(answer.status != "ok" for answer in given) for _, given in answered if given]
        return {
            "/".join((score.metric, *score.slice.values())): score.estimate.value
            for score in scores
            if len(score.slice) == broadest
        } | {
            "unparsed_rate": fmean(unread) if unread else None,
            "unanswered_rate": 1 - len(unread) / len(answered),
        }
