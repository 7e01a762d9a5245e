from collections import Counter

import pytest
from solvers import relations as solver
from support import cli, error_of, record, write_lines

from timeprobe.eval import compare, evaluate, import_replies, prompts, score
from timeprobe.generators import generate


@pytest.fixture(scope="module")
def core(tmp_path_factory):
    config = {"relations": {"rows_per_kind": 260}}
    return generate(tmp_path_factory.mktemp("relations") / "R", suites="relations", config=config)


def accuracy(records, **where):
    return record(records, "relations", "accuracy", **where)


def bare(tmp_path, *rows):
    needed = {"suite": "relations", "template_id": "t", "kind": "verify", "question": "So?", "answer": "yes"}
    rows = (needed | {"id": n, "scenario": f"Case {n}."} | row for n, row in enumerate(rows))
    return write_lines(tmp_path / "mine.jsonl", rows)


def test_prompts_share_their_definitions_and_labels_mean_what_is_shown(core):
    asked = list(prompts(core))
    assert len({prompt["messages"][0]["content"][:1200] for prompt in asked}) == 1
    lettered = [prompt for prompt in asked if prompt["choices"] != {"YES": "yes", "NO": "no"}]
    assert len({tuple(prompt["choices"].values()) for prompt in lettered}) == len(lettered) == 260
    for prompt in lettered:
        shown = prompt["messages"][0]["content"].split("\n")[-13:]
        assert shown == [f"{x}) {prompt['choices'][x].replace('_', ' ')}" for x in "ABCDEFGHIJKLM"]


def test_a_limit_spreads_over_kinds_and_keeps_twins_together(core):
    rows = {row["id"]: row for row in core.rows("relations")}
    taken = [rows[prompt["row_id"]] for prompt in prompts(core, limit=30)]
    assert len(taken) == 30 and len({row["kind"] for row in taken}) == 3
    assert set(Counter(row["twin_id"] for row in taken if "twin_id" in row).values()) == {2}


def test_the_oracle_is_always_right_and_the_first_label_is_at_chance(core, tmp_path):
    runs = [evaluate(f"baseline:{name}", core, out=tmp_path / name) for name in ("first", "oracle")]
    first, oracle = map(score, runs)
    assert {r["value"] for r in oracle if r["metric"] == "accuracy"} == {1}
    assert (accuracy(oracle)["n"], accuracy(oracle)["clusters"]) == (780, 60)
    assert sum(r["n"] for r in oracle if list(r["slice"]) == ["relation"]) == 520
    for kind, chance in {"identify": 1 / 13, "verify": 0.5, "compose": 0.5}.items():
        assert accuracy(first, kind=kind)["value"] == pytest.approx(chance)
        assert accuracy(compare(*runs), kind=kind)["value"] == pytest.approx(1 - chance)
    assert [accuracy(first, kind="compose", answer=answer)["value"] for answer in ("yes", "no")] == [1, 0]


def test_a_model_that_fails_on_one_relation_scores_low_on_that_one(core, tmp_path):
    def reply(text):
        label = solver.solve(text)
        named = next((line for line in text.split("\n") if line.startswith(f"{label}) ")), label)
        return "Hard to say." if named.endswith(") met by") else f"The answer is **{named}**."

    records = score(
        evaluate(lambda chats: [reply(c[0]["content"]) for c in chats], core, out=tmp_path / "run")
    )
    assert accuracy(records)["value"] == pytest.approx(760 / 780)
    assert accuracy(records, kind="identify", relation="met_by")["value"] == 0
    assert [r["slice"] for r in records if list(r["slice"]) == ["relation"] and r["value"] < 1] == [
        {"relation": "met_by"}
    ]


def test_draws_are_averaged_within_a_prompt_and_errors_leave_the_denominator(tmp_path):
    release = bare(tmp_path, {}, {"answer": "no"}, {"kind": "compose"})
    one, two, three = (prompt["id"] for prompt in prompts(release))
    replies = [{"id": one, "draw": n, "text": text} for n, text in enumerate(["YES", "NO", "Hm.", "Yes."])]
    replies += [{"id": two, "text": "NO"}, {"id": three, "error": "timed out"}]
    records = score(import_replies(write_lines(tmp_path / "r.jsonl", replies), release, out=tmp_path / "run"))
    assert (accuracy(records)["value"], accuracy(records)["n"]) == (0.75, 2)
    assert accuracy(records, kind="compose")["value"] is None


def test_a_users_own_rows_get_shuffled_options_and_a_slice_by_relation(tmp_path):
    release = bare(tmp_path, *[{"kind": "identify", "answer": "during"}] * 40)
    assert len({list(prompt["choices"].values()).index("during") for prompt in prompts(release)}) > 9
    records = score(evaluate("baseline:oracle", release, out=tmp_path / "run"))
    assert (accuracy(records, relation="during")["value"], accuracy(records)["n"]) == (1, 40)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"kind": "identify"}, "answer: 'yes' is not one of"),
        ({"answer": "before"}, "answer: 'before' is not one of"),
        ({"kind": "identify", "answer": "before", "options": ["before", "after"]}, "options:"),
        ({"start": "2020-01-01"}, "'end' is a dependency of 'start'"),
    ],
)
def test_a_row_that_cannot_be_scored_is_refused(tmp_path, row, message):
    assert f"line 1: {message}" in error_of(cli("show", "--release", bare(tmp_path, row)))
