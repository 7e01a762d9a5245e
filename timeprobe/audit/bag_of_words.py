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


def unseen_template_guesses(rows: Sequence[tuple[str, str, bool]]) -> list[float] | None:
    """The same for single texts, by naive Bayes. Each row is its template, its text and its label."""
    folds = {template: n % FOLDS for n, template in enumerate(sorted({row[0] for row in rows}))}
    if len(folds) < 2:
        return None
    bags = [set(re.findall(r"\w+", text.lower())) for _, text, _ in rows]
    weights = []
    for fold in range(FOLDS):
        counts = Counter[str](), Counter[str]()
        for (template, _, label), bag in zip(rows, bags, strict=True):
            if folds[template] != fold:
                counts[label].update(bag)
        words = counts[0] | counts[1]
        weights.append({word: math.log((counts[1][word] + 1) / (counts[0][word] + 1)) for word in words})
    return [
        prefers(math.fsum(weights[folds[template]].get(word, 0) for word in bag) * (1 if label else -1))
        for (template, _, label), bag in zip(rows, bags, strict=True)
    ]
