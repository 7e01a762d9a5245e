import hashlib
import json
from itertools import pairwise

import pytest
from support import allen, days

from timeprobe.core import frames, jsonl

EVENTS = frames.events_of(
    [
        {"id": "Q1", "alias": "okapi", "start": "0001-01-01", "end": "0033-04-03"},
        {"id": 'é "2"', "alias": "kea", "start": "0033-04-03", "end": "2000-02-29"},
        {"id": "Q3", "alias": "olm", "start": "2100-12-31", "end": "2100-12-31"},
    ]
)


@pytest.mark.parametrize("split", ["core", "full"])
@pytest.mark.parametrize("suite", ["deictic", "sequential"])
def test_every_label_follows_from_the_dates(release, suite, split):
    for row in release.rows(suite, split):
        event = days(row["start"], row["end"])
        if suite == "deictic":
            other, side, words = days(row["now"], row["now"]), row["tense"], ("past", "future", "present")
        else:
            other = days(row["reference_start"], row["reference_end"])
            side, words = row["order"], ("before", "after", "concurrent")
        relation = allen(event, other)
        gaps = {"before": event[-1] - other[0], "after": event[0] - other[-1]}
        assert (row["relation"], row["distance_days"]) == (relation, gaps.get(relation, 0))
        assert side == words[("before", "after", relation).index(relation)]
        assert row["duration_days"] == len(event)


@pytest.mark.parametrize("count", [9087, 30_000])
def test_nows_are_evenly_spaced_from_first_start_to_last_end(count):
    rows = list(frames.deictic_full(EVENTS, {"nows": count}))
    nows = [row["now"] for row in rows[:count]]
    steps = {len(days(a, b)) for a, b in pairwise(nows)}
    assert (len(rows), nows[0], nows[-1]) == (3 * count, "0001-01-01", "2100-12-31")
    assert max(steps) - min(steps) <= 1
    assert [row["now"] for row in rows[-count:]] == nows


def test_a_short_span_uses_each_day_once():
    assert [row["now"] for row in frames.deictic_full(EVENTS[2:], {"nows": 9087})] == ["2100-12-31"]


@pytest.mark.parametrize(
    ("suite", "digest"), [("deictic", "2a6c32c496782482"), ("sequential", "59ebb5bbe9a3e9fb")]
)
def test_format_1_derives_the_same_bytes_for_ever(suite, digest):
    rows = list(frames.FRAMES[suite].full(EVENTS, {"nows": 100}))
    text = "".join(json.dumps(row, ensure_ascii=False, separators=(",", ":")) + "\n" for row in rows).encode()
    assert b"".join(map(jsonl.line, rows)) == text
    assert hashlib.sha256(text).hexdigest()[:16] == digest
