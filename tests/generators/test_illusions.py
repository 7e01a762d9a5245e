import re
from collections import Counter, defaultdict

import pytest
from support import cli, error_of

from timeprobe import TimeprobeError, validate
from timeprobe.generators import generate
from timeprobe.generators.fillers import read_fillers
from timeprobe.generators.illusions.lint import Lint
from timeprobe.generators.library import Library
from timeprobe.generators.wording import characters

FILLERS = Library("fillers")
TEMPLATE = """{% set fruit = pick("mine/fruit") %}
{{ name }} [peeled|sliced] {{ fruit.thing }} by {{ himself }} in the {{ "" if short else "old" }} kitchen.
{% if experimental %}
The prize [hung|depended] on {{ fruit.thing | the }}.
{% else %}
Not much [hung|depended] on {{ fruit.thing | the }}.
{% endif %}
{{ he }} [then|next] wiped {{ fruit.tool }}.
"""
FRUIT = "# Fruit.\n\nthing: an apple\ntool: {{ his }} knife\n\nthing: a pear\ntool: the board\n"
FEW = {"illusions": {"pairs_per_illusion": 130, "controls_per_illusion": 0}}


def main_pairs(release, split="full"):
    return [row for row in release.rows("illusions", split) if row["condition"] == "main"]


def gap(row):
    return len(row["experimental"].split()) - len(row["control"].split())


def without_name(row):
    text = f"{row['control']}|{row['experimental']}".replace(row["name"], "X")
    return re.sub(r"\b([Ss]?[Hh]e|him|[Hh]is|[Hh]er|himself|herself)\b", "X", text)


def test_full_has_2000_distinct_pairs_per_illusion_spread_evenly_over_260_templates(stories):
    rows = main_pairs(validate(stories))
    assert list(Counter(row["illusion"] for row in rows).values()) == [2000] * 5
    assert len(set(map(without_name, rows))) == 10_000
    by_illusion = defaultdict(Counter)
    for row in rows:
        by_illusion[row["illusion"]][row["template_id"]] += 1
    assert all(max(counts.values()) - min(counts.values()) <= 1 for counts in by_illusion.values())
    templates = Counter(subtype for subtype, _ in {(row["subtype"], row["template_id"]) for row in rows})
    assert len(templates) == 12 and min(templates.values()) >= 20 and templates["information_density"] >= 40


@pytest.mark.parametrize("split", ["core", "full", "curated"])
def test_lengths_are_matched_and_give_nothing_away(stories, split):
    longer = defaultdict(list)
    for row in main_pairs(stories, split):
        assert row["word_gap"] == gap(row) and abs(gap(row)) <= 2
        longer[row["subtype"]].append(0.5 if gap(row) == 0 else gap(row) > 0)
    reach = 0.05 if split == "full" else 0.1
    assert all(abs(sum(wins) / len(wins) - 0.5) <= reach for wins in longer.values())


def test_core_is_part_of_full_and_has_every_template_in_both_lengths(stories):
    core, full = (
        list(stories.rows("illusions")),
        {row["id"]: row for row in stories.rows("illusions", "full")},
    )
    assert all(full[row["id"]] == row for row in core)
    assert Counter(row["condition"] for row in core) == {"main": 1040, "null": 80, "length": 80}
    assert set(
        Counter((row["template_id"], row["length"]) for row in main_pairs(stories, "core")).values()
    ) == {2}


def test_a_long_version_is_longer_and_oddballs_name_their_stretch(stories):
    words = defaultdict(lambda: defaultdict(list))
    for row in main_pairs(stories):
        words[row["template_id"]][row["length"]].append(len(row["control"].split()))
        assert row["name"] in row["control"] and row["name"] in row["experimental"]
        assert bool(row["focus"]) == (row["illusion"] == "oddball")
        assert (row["expected_reader"] == "control") == (row["illusion"] == "filled_duration")
    assert all(max(lengths["short"]) < min(lengths["long"]) for lengths in words.values())


def test_controls_differ_in_wording_or_padding_alone(stories):
    rows = [row for row in stories.rows("illusions", "full") if row["condition"] != "main"]
    assert Counter(row["condition"] for row in rows) == {"null": 1000, "length": 1000}
    for row in rows:
        assert row["expected_character"] == "neither" and row["control"] != row["experimental"]
        if row["condition"] == "length":
            assert row["experimental"].startswith(row["control"]) and 5 <= gap(row) <= 7
    assert abs(sum(gap(row) for row in rows if row["condition"] == "null")) < 60


def test_curated_has_50_edited_pairs_per_illusion(stories):
    rows = list(stories.rows("illusions", "curated"))
    assert list(Counter(row["illusion"] for row in rows).values()) == [50] * 5
    for row in rows:
        assert row["paraphraser"] == "model-edited" and row["name"] in row["experimental"]
        assert (
            row["control"] != row["original_control"] and row["experimental"] != row["original_experimental"]
        )
        assert bool(row["focus"]) == (row["illusion"] == "oddball")


@pytest.mark.slow
def test_the_next_seed_shares_under_5_percent_of_pairs(stories, tmp_path):
    other = generate(tmp_path / "R", seed=43, suites="illusions")
    ours, theirs = (set(map(without_name, release.rows("illusions", "full"))) for release in (stories, other))
    assert len(ours & theirs) < 0.05 * len(ours)


def test_every_bundled_category_is_used_and_has_20_fillers(stories):
    for name in FILLERS.names("illusions"):
        assert name in stories.manifest["fillers"], name
        assert "/curated/" in name or len(read_fillers(FILLERS, name)) >= 20, name


def test_pronouns_follow_the_name():
    people = {person.name: person for person in characters(FILLERS)}
    story = "⟨name⟩ sat by ⟨himself⟩. ⟨his⟩ cat saw ⟨him⟩, and ⟨he⟩ left at 5 p.m. sharp."
    assert len(people) == 100
    assert people["Mary"].tell(story) == "Mary sat by herself. Her cat saw her, and she left at 5 p.m. sharp."
    assert people["John"].tell(story) == "John sat by himself. His cat saw him, and he left at 5 p.m. sharp."


@pytest.mark.parametrize(
    ("story", "cause"),
    [
        ("Ann ate a apple.", 'needs "an"'),
        ("Ann ate an pear.", 'needs "a"'),
        ("Ann ate the the pear.", "a doubled word"),
        ("Ann ate the a pear.", "two determiners"),
        ("Ann ate [a pear.", "leftover markup"),
        ("Ann ate , and left.", "stray punctuation"),
        ("Ann ate a pear", "no full stop at the end"),
        ("She ate his pear.", "both he and she"),
        ("The lunch flew by.", "says how time felt"),
        ("Ann ate for ten minutes.", "only one story states this length of time"),
        ("Ann ate a useful, honest meal from an unusual pan.", None),
    ],
)
def test_the_lint(story, cause):
    assert next((fault.cause for fault in Lint(FILLERS).faults("Ann ate.", story)), None) == cause


@pytest.fixture
def own(tmp_path):
    def own(template=TEMPLATE, fruit=FRUIT, subtype="stakes_and_expectations"):
        for path, text in (
            (tmp_path / f"t/illusions/{subtype}/peeling.jinja", template),
            (tmp_path / "f/illusions/mine/fruit.txt", fruit),
        ):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
        return {"templates": tmp_path / "t", "fillers": tmp_path / "f"}

    return own


def test_a_linguist_s_template_joins_the_release(own, tmp_path):
    release = generate(tmp_path / "R", suites="illusions", config=FEW, **own())
    rows = [row for row in main_pairs(release) if row["template_id"] == "stakes_and_expectations/peeling"]
    assert {row["length"] for row in rows} == {"short", "long"}
    for row in rows:
        assert row["experimental"].replace("The prize", "Not much") == row["control"]
        assert re.search(
            r"an apple.*the apple\. (He|She) .* (his|her) knife|a pear.*the pear.*board", row["control"]
        )


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"template": TEMPLATE.replace("fruit.tool", "fruit.tol")}, "peeling.jinja, line 8: "),
        ({"template": TEMPLATE.replace("fruit.tool", "fruit")}, "line 8: this filler is a record"),
        ({"template": TEMPLATE.replace("{% else %}", "{% esle %}")}, "peeling.jinja, line 5: "),
        ({"template": TEMPLATE.replace("mine/fruit", "mine/frut")}, "line 1: there is no filler file"),
        ({"template": TEMPLATE.replace("[then|next]", "[then|next")}, "line 8: leftover markup"),
        ({"template": TEMPLATE.replace("Not much", "Time flew")}, "line 6: says how time felt"),
        (
            {"template": TEMPLATE.replace("The prize", "A very great deal of money")},
            "even out the two stories",
        ),
        ({"fruit": FRUIT.replace("an apple", "a apple")}, 'fruit.txt, line 3: needs "an"'),
        ({"fruit": FRUIT.replace("tool: the board\n", "")}, "fruit.txt, line 6: this record needs"),
        ({"fruit": FRUIT.replace("knife\n\n", "knife\n")}, 'fruit.txt, line 5: "thing" is given twice'),
        ({"fruit": FRUIT.replace("{{ his }}", "{{ hers }}")}, "fruit.txt, line 3: braces"),
        ({"subtype": "stakes"}, 'no subtype folder "stakes"'),
    ],
)
def test_a_wrong_template_or_filler_gives_its_file_and_line(own, files, message):
    folders = own(**files)
    result = cli("preview", "peeling", "--templates", folders["templates"], "--fillers", folders["fillers"])
    assert message in error_of(result)


def test_preview_prints_pairs_and_warns_of_thin_fillers(own):
    folders = own()
    result = cli("preview", "peeling", "--templates", folders["templates"], "--fillers", folders["fillers"])
    assert result.stdout.count("experimental: ") == 2 and "mine/fruit has 2 fillers" in result.stderr


@pytest.mark.parametrize(
    ("pairs", "message"), [(10**11, "which can give about"), (2500, "no more than 16 distinct")]
)
def test_asking_for_more_pairs_than_there_are_is_an_error(own, tmp_path, pairs, message):
    with pytest.raises(TimeprobeError, match=message):
        generate(
            tmp_path / "R", suites="illusions", config={"illusions": {"pairs_per_illusion": pairs}}, **own()
        )
    assert not (tmp_path / "R").exists()


@pytest.mark.slow
def test_every_bundled_template_previews_without_advice():
    result = cli("preview", "--pairs", 0)
    assert (result.exit_code, result.stderr) == (0, "")


def test_a_broken_prompt_template_is_never_frozen(tmp_path):
    (tmp_path / "t/prompts").mkdir(parents=True)
    (tmp_path / "t/prompts/illusions.jinja").write_text("{{ one }}\n{% if focus %}{{ illusion }}{% endif %}")
    with pytest.raises(TimeprobeError, match=r"illusions\.jinja, line 2: 'illusion' is undefined"):
        generate(tmp_path / "R", suites="illusions", config=FEW, templates=tmp_path / "t")
