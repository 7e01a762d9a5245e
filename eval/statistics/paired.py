"""Paired, clustered differences between two ratios, and the tests that go with them."""

import numpy as np
from scipy import special

from . import Estimate, Floats
from .jackknife import p_against_zero


def difference(first: tuple[Floats, Floats], second: tuple[Floats, Floats]) -> Estimate:
    """The first ratio minus the second. Each is its successes and trials in the same clusters."""
    count, total = int((first[1] + second[1] > 0).sum()), round(first[1].sum() + second[1].sum())
    if not (first[1].any() and second[1].any()):
        return Estimate(n=total, clusters=count)
    ratios = [float(successes.sum() / trials.sum()) for successes, trials in (first, second)]
    value = ratios[0] - ratios[1]
    if min((first[1] > 0).sum(), (second[1] > 0).sum()) < 2:
        return Estimate(value, n=total, clusters=count)
    one, other = ((s - ratio * n) / n.sum() for (s, n), ratio in zip((first, second), ratios, strict=True))
    error = float(np.sqrt(count / (count - 1) * np.square(one - other).sum()))
    reach = float(special.stdtrit(count - 1, 0.975)) * error
    low, high = max(value - reach, -1.0), min(value + reach, 1.0)
    p = p_against_zero(value, error, count - 1, count)
    return Estimate(value, low, high, low, high, p, n=total, clusters=count)


def mcnemar(one_way: int, other_way: int) -> float:
    """The exact test, which takes every discordant pair as independent."""
    return min(2 * float(special.bdtr(min(one_way, other_way), one_way + other_way, 0.5)), 1.0)


def benjamini_hochberg(ps: list[float | None], family: int) -> list[float | None]:
    """Adjusted p values. A test that could not be made counts as 1, so the family keeps its size."""
    ranked = sorted((p, index) for index, p in enumerate(ps) if p is not None)
    qs: list[float | None] = [None] * len(ps)
    q = 1.0
    for rank, (p, index) in reversed(list(enumerate(ranked, 1))):
        q = qs[index] = min(q, p * max(family, len(ps)) / rank)
    return qs
