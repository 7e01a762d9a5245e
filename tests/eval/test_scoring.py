import json
import math
import random
import shutil

import pandas as pd
import pytest
from support import cli, error_of, read_lines, record, write_lines

from timeprobe.eval import evaluate, import_replies, prompts, score

CONTRASTS = ("past_minus_future_mean", "past_minus_future_sd", "past_minus_future_slope")


def rated(release, folder, rater, **selection):
    """The scores of a function from a row to a rating, and the rows with their ratings."""
    split = selection.get("split", "core")
    rows = {row["id"]: row for suite in ("deictic", "sequential") for row in release.rows(suite, split)}
    asked = [(prompt["id"], rows[prompt["row_id"]]) for prompt in prompts(release, **selection)]
    table = pd.DataFrame(row | {"prompt": id, "y": round(rater(row), 6)} for id, row in asked)
    replies = write_lines(
        folder / "r.jsonl", ({"id": r.prompt, "text": f"{r.y:f}"} for r in table.itertuples())
    )
    return score(import_replies(replies, release, out=folder / "run", **selection)), table


@pytest.mark.parametrize("split", ["core", "full"])
def test_means_and_sds_match_pandas_in_every_slice(release, tmp_path, split):
    draw = random.Random(0)
    records, table = rated(release, tmp_path, lambda row: draw.uniform(-1, 1), split=split)
    for suite, side in (("deictic", "tense"), ("sequential", "order")):
        for key in (side, "relation"):
            for value, rows in table[table.suite == suite].groupby(key):
                mean = record(records, suite, "mean_rating", **{key: value})
                sd = record(records, suite, "sd_rating", **{key: value})["value"]
                assert (mean["value"], mean["n"]) == (pytest.approx(rows.y.mean()), len(rows))
                assert sd == (pytest.approx(rows.y.std()) if len(rows) > 1 else None)
                assert mean["clusters"] == len({*rows.event_id, *rows.reference_id.dropna()})


def test_planted_effects_are_recovered(large, tmp_path):
    draw = random.Random(0)

    def rater(row):
        past, gap = row["distance_days"] < 0, math.log10(1 + abs(row["distance_days"]))
        if row["suite"] == "sequential":
            unstable = row["relation"] in ("overlaps", "overlapped_by", "during", "contains")
            return -0.3 + draw.gauss(0, 0.15 if unstable else 0.05)
        return -0.05 * gap + past * 0.1 * math.log10(row["duration_days"]) + draw.gauss(0, 0.05)

    records, table = rated(large, tmp_path, rater)
    past = table[(table.suite == "deictic") & (table.distance_days < 0)]
    apart = table[(table.suite == "deictic") & (table.distance_days != 0)]
    for suite, metric, truth, tolerance in (
        ("deictic", "past_minus_future_mean", 0.1 * past.duration_days.map(math.log10).mean(), 0.01),
        ("deictic", "past_minus_future_slope", 0.1, 0.01),
        (
            "deictic",
            "past_minus_future_sd",
            math.hypot(0.05, 0.1 * past.duration_days.map(math.log10).std()) - 0.05,
            0.01,
        ),
        ("deictic", "deictic_minus_sequential_mean", apart.y.mean() + 0.3, 0.04),
        ("sequential", "overlap_minus_rest_sd", 0.1, 0.015),
    ):
        found = record(records, suite, metric)
        assert found["value"] == pytest.approx(truth, abs=tolerance) and found["p"] < 0.001
    assert all(record(records, "sequential", metric)["p"] > 0.01 for metric in CONTRASTS)


def test_a_rater_of_distance_alone_shows_no_asymmetry_in_the_lopsided_full_split(large, tmp_path):
    def rater(row):
        return 1 - math.log10(1 + abs(row["distance_days"])) / 3

    records, table = rated(large, tmp_path, rater, split="full", suites="deictic")
    assert abs(table[table.tense == "past"].y.mean() - table[table.tense == "future"].y.mean()) > 0.1
    assert abs(record(records, "deictic", "past_minus_future_mean")["value"]) < 0.005


def test_unread_replies_count_as_answered_and_failures_leave_the_denominator(release, tmp_path):
    ids = [prompt["id"] for prompt in prompts(release, suites="deictic", limit=10)]
    replies = [
        {"id": ids[0], "text": "0.2", "draw": 0},
        {"id": ids[0], "text": "0.6", "draw": 1},
        {"id": ids[1], "error": "timeout"},
        {"id": ids[1], "text": "-1"},
        {"id": ids[2], "text": "no idea"},
        {"id": ids[3], "text": "It is", "finish_reason": "length"},
        {"id": ids[4], "text": "", "finish_reason": "content_filter"},
        {"id": ids[5], "error": "timeout"},
    ]
    path = write_lines(tmp_path / "r.jsonl", replies)
    run = import_replies(path, release, out=tmp_path / "run", suites="deictic", limit=10)
    result = cli("score", run.path, "--json")
    records = json.loads(result.stdout)
    values = {r["metric"]: (r["value"], r["n"]) for r in records if not r["slice"]}
    assert values["unparsed_rate"] == (0.6, 5) and values["truncated_rate"] == (0.2, 5)
    assert values["mean_rating"] == (pytest.approx(-0.3), 2)
    assert values["missing_rate"] == (0.4, 10) and values["error_rate"] == (0.1, 10)
    assert not any(r["complete"] for r in records)
    assert "4 are missing and 1 failed" in result.stderr and "INCOMPLETE" in cli("score", run.path).stdout
    statuses = [answer["status"] for answer in read_lines(run.path / "answers.jsonl")]
    assert statuses == ["ok", "ok", "ok", "unparsed", "truncated", "refused", "error", *["missing"] * 4]


def test_what_cannot_be_computed_is_null(release, tmp_path):
    run = evaluate(lambda chats: ["Who can say?"] * len(chats), release, out=tmp_path / "run", limit=30)
    records = json.loads(cli("score", run.path, "--json").stdout)
    assert record(records, "deictic", "unparsed_rate")["value"] == 1
    assert all(r["value"] is r["low"] is r["p"] is None for r in records if not r["metric"].endswith("_rate"))


@pytest.mark.parametrize("split", ["core", "full"])
def test_a_moved_run_scores_the_same_without_its_release(copy, tmp_path, split):
    records = score(evaluate("baseline:random", copy, out=tmp_path / "run", split=split))
    shutil.rmtree(copy)
    assert score((tmp_path / "run").rename(tmp_path / "moved")) == records
    assert all(r["complete"] for r in records)


def test_a_damaged_run_gets_one_line(release, tmp_path):
    run = evaluate("baseline:first", release, out=tmp_path / "run", limit=4).path
    good = (run / "replies.jsonl").read_bytes()
    for text, message in (
        (b"{oops\n" + good, "line 1: not valid JSON"),
        (good + good, "twice"),
        (good + b'{"id": "other", "text": "1"}\n', "not this run's, such as other"),
    ):
        (run / "replies.jsonl").write_bytes(text)
        assert message in error_of(cli("score", run))
    (run / "items/deictic.jsonl").write_text("")
    assert "items/deictic.jsonl is missing or was edited" in error_of(cli("score", run))
    assert "no such run" in error_of(cli("score", tmp_path / "nowhere"))
    assert "not a run" in error_of(cli("score", tmp_path))


def test_the_table_shows_the_json_s_numbers(release, tmp_path):
    run = evaluate("baseline:random", release, out=tmp_path / "run")
    past = record(score(run), "deictic", "mean_rating", tense="past")
    (line,) = (line for line in cli("score", run.path).stdout.splitlines() if line.startswith("past "))
    assert all(f"{past[key]:.3f}" in line for key in ("value", "low", "high"))
