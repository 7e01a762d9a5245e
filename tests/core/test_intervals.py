from collections import Counter
from itertools import combinations_with_replacement, product

from support import allen, days

from timeprobe.core.intervals import Interval, distance_days, duration_days, relation

SPANS = [Interval(*ends) for ends in combinations_with_replacement(range(6), 2)]


def test_relations_on_six_days_have_the_known_counts():
    assert Counter(relation(a, b) for a, b in product(SPANS, repeat=2)) == {
        **dict.fromkeys(["before", "after"], 70),
        **dict.fromkeys(["starts", "started_by", "finishes", "finished_by", "during", "contains"], 35),
        "equals": 21,
        **dict.fromkeys(["meets", "met_by"], 20),
        **dict.fromkeys(["overlaps", "overlapped_by"], 15),
    }


def test_relation_distance_and_duration_match_brute_force():
    for a, b in product(SPANS, repeat=2):
        days_a, days_b = range(a.start, a.end + 1), range(b.start, b.end + 1)
        assert relation(a, b) == allen(days_a, days_b)
        assert distance_days(a, b) == min((x - y for x in days_a for y in days_b), key=abs)
        assert duration_days(a) == len(days_a)


def test_a_year_seen_from_five_nows():
    year = days("2000-01-01", "2000-12-31")
    nows = [
        days(now, now)[0] for now in ("1999-12-31", "2000-01-01", "2000-07-01", "2000-12-31", "2001-01-01")
    ]
    pairs = [(Interval(year[0], year[-1]), Interval(now, now)) for now in nows]
    assert [distance_days(*pair) for pair in pairs] == [1, 0, 0, 0, -1]
    assert [relation(*pair) for pair in pairs] == ["after", "started_by", "contains", "finished_by", "before"]
