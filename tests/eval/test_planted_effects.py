"""Scripted models that read only their prompts, run through `evaluate` with an effect and without it."""

import random
import re

import pytest
from raters import deadline_rows, story_rows
from support import record, write_lines

from timeprobe.eval import evaluate, prompts, score


def scores_of(reply, release, tmp_path, **selection):
    draw = random.Random(0)

    def model(chats):
        return [reply(chat[0]["content"], draw) for chat in chats]

    return score(evaluate(model, release, out=tmp_path / "run", **selection))


def assert_recovered(found, effect):
    assert found["low"] < effect < found["high"] and (found["p"] < 0.001 if effect else found["p"] > 0.05)


@pytest.mark.parametrize("effect", [0, 0.1])
def test_a_past_future_asymmetry(release, tmp_path, effect):
    rows = {row["id"]: row for row in release.rows("deictic")}
    asked = {p["messages"][0]["content"]: rows[p["row_id"]] for p in prompts(release, suites="deictic")}

    def reply(text, draw):
        row = asked[text]
        usual = random.Random(row["alias"]).uniform(0, 0.4) - len(str(abs(row["distance_days"]))) / 10
        return f"{usual + effect * (row['end'] < row['now']) + draw.gauss(0, 0.1):.2f}"

    records = scores_of(reply, release, tmp_path, suites="deictic")
    assert_recovered(record(records, "deictic", "past_minus_future_mean"), effect)


@pytest.mark.parametrize("effect", [0, 0.3])
def test_a_position_bias(tmp_path, effect):
    def reply(text, draw):
        story, template = re.search(r"Story One: (\w+) (\d+)", text).groups()
        odd = random.Random(template).uniform(0.2, 0.8)
        return "One" if draw.random() < (odd if story == "Odd" else 1 - odd) + effect / 2 else "Two"

    records = scores_of(reply, write_lines(tmp_path / "rows.jsonl", story_rows(30, 8)), tmp_path)
    where = {"illusion": "oddball", "perspective": "character", "protocol": "2way"}
    assert_recovered(record(records, "illusions", "position_bias", **where), effect)
    flagged = {r["metric"] for r in records if r["q"] is not None and r["q"] <= 0.05}
    assert flagged == ({"position_bias"} if effect else set())


@pytest.mark.parametrize("effect", [0, 0.25])
def test_a_brittle_format(tmp_path, effect):
    release = write_lines(tmp_path / "rows.jsonl", deadline_rows(30, 5))
    formats = {p["messages"][0]["content"]: p["variant"]["format"] for p in prompts(release)}

    def reply(text, draw):
        template, window = re.search(r"Story (\d+) \d+ is (\w+)", text).groups()
        right = draw.random() < random.Random(template).uniform(0.6, 1) - effect * (
            formats[text] == "structured"
        )
        return "YES" if right == (window == "open") else "NO"

    records = scores_of(reply, release, tmp_path)
    assert_recovered(record(records, "deadlines", "conversational_minus_structured"), effect)
    brittleness = record(records, "deadlines", "brittleness")
    assert brittleness["value"] > 0 and (brittleness["p"] < 0.01 if effect else brittleness["p"] > 0.05)
