"""What word counts alone can tell, on templates that were not trained on."""

import math
import re
from collections import Counter
from collections.abc import Sequence

from .finding import prefers

FOLDS = 5


def unseen_template_scores(pairs: Sequence[tuple[str, str, str]]) -> list[float] | None:
    """Each pair is its template, its unmarked text and its marked text. None if there is one template.

    A word's weight is the log odds of its being extra on the marked side, over the other folds.
    """
    folds = {template: n % FOLDS for n, template in enumerate(sorted({pair[0] for pair in pairs}))}
    if len(folds) < 2:
        return None
    extras = []
    counts = [(Counter[str](), Counter[str]()) for _ in range(FOLDS)]
    for template, *texts in pairs:
        unmarked, marked = (Counter(re.findall(r"\w+", text.lower())) for text in texts)
        extras.append(sides := (unmarked - marked, marked - unmarked))
        for count, side in zip(counts[folds[template]], sides, strict=True):
            count.update(side.keys())

    def weight(word: str, fold: int) -> float:
        against, toward = (sum(counts[f][side][word] for f in range(FOLDS) if f != fold) for side in (0, 1))
        return math.log((toward + 1) / (against + 1))

    return [
        prefers(
            math.fsum(weight(word, folds[pair[0]]) for word in marked)
            - math.fsum(weight(word, folds[pair[0]]) for word in unmarked)
        )
        for pair, (unmarked, marked) in zip(pairs, extras, strict=True)
    ]
