import random
from collections import Counter
from datetime import date
from itertools import combinations_with_replacement, permutations

import numpy as np
import pytest
from support import allen

from timeprobe.core.intervals import Interval
from timeprobe.generators import generate
from timeprobe.generators.events.event import SourceEvent
from timeprobe.generators.events.sampling import PAIR_KINDS, _Pool, sample
from timeprobe.generators.events.synthetic import synthetic_events


def span(event):
    return range(event.span.start, event.span.end + 1)


def pairs_by_relation(events):
    pairs = {}
    for a, b in permutations(events, 2):
        pairs.setdefault(allen(span(a), span(b)), []).append((a, b))
    return pairs


def test_the_partner_search_matches_brute_force():
    events = [
        SourceEvent(str(ends), "", Interval(*ends)) for ends in combinations_with_replacement(range(1, 7), 2)
    ]
    pool = _Pool(events)
    for kind in PAIR_KINDS:
        for a in events:
            assert list(pool.partners(a.span, kind)) == [b for b in events if allen(span(a), span(b)) == kind]


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_sample_has_20_pairs_of_every_relation_on_different_events(seed):
    pool = synthetic_events(4000, 30, 0)
    chosen = sample(pool, 321, 20, seed)
    pairs = pairs_by_relation(chosen)
    assert len(set(chosen)) == 321 and len(pairs) == 13
    assert min(len({event for pair in some for event in pair}) for some in pairs.values()) >= 40
    assert sample(random.Random(0).sample(pool, len(pool)), 321, 20, seed) == chosen
    assert len(set(chosen) & set(sample(pool, 321, 20, seed + 1))) < 200


def test_whole_year_dates_fill_a_quota_only_when_others_cannot():
    def event(name, year, month):
        return SourceEvent(
            name, name, Interval(date(year, month, 1).toordinal(), date(year, 6, 1).toordinal())
        )

    vague = [event(f"vague {year} {twin}", year, 1) for year in range(1000, 1200) for twin in "ab"]
    exact = [event(f"exact {year} {twin}", year, 2) for year in range(1500, 1503) for twin in "ab"]
    assert set(sample(vague + exact, 6, 3, 1)) == set(exact)
    assert len(pairs_by_relation(sample(vague + exact, 30, 5, 1))["equals"]) >= 10


def test_too_few_events_are_all_taken_with_a_warning(tmp_path, caplog):
    (tmp_path / "e.csv").write_text("start,end\n2000-02-01,2000-03-01\n2000-03-01,2000-04-01\n")
    assert len(list(generate(tmp_path / "R", suites="sequential", events=tmp_path / "e.csv").events())) == 2
    assert "all are taken" in caplog.text and "meets (1)" in caplog.text and "equals (0)" in caplog.text


@pytest.mark.parametrize("seed", range(5))
def test_synthetic_events_cover_every_relation_and_both_tails(seed):
    events = synthetic_events(321, 20, seed)
    pairs = pairs_by_relation(events)
    assert len(events) == 321 and len(pairs) == 13 and min(map(len, pairs.values())) >= 20
    assert any(len(span(event)) == 1 for event in events)
    assert any(event.span.start > date(2030, 1, 1).toordinal() for event in events)
    assert all(1 <= event.span.start <= event.span.end <= date(2100, 12, 31).toordinal() for event in events)


def test_synthetic_events_follow_the_real_distributions():
    events = [event for seed in range(30) for event in synthetic_events(321, 20, seed)]
    eras = Counter(
        np.digitize([date.fromordinal(e.span.start).year for e in events], [1000, 1500, 1800, 1900, 2000])
    )
    assert [100 * eras[era] / len(events) for era in range(6)] == pytest.approx(
        [6, 11, 16, 15, 28, 24], abs=1
    )
    lengths = np.percentile([len(span(event)) for event in events], [10, 25, 50, 75, 90, 99])
    assert lengths == pytest.approx([5, 29, 365, 1462, 5206, 51136], rel=0.15)
