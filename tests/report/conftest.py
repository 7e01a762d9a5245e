import pytest
from report.raters import HOSTILE, Rater, people_run, run_of
from support import SMALL

from timeprobe.eval import Run, evaluate
from timeprobe.generators import generate
from timeprobe.report.reading import read_entries

CONFIG = SMALL | {
    "deadlines": {"twins_per_template": 2, "core_twins_per_template": 1, "train_rows": 0},
    "relations": {"rows_per_kind": 52, "core_rows_per_kind": 52},
}


@pytest.fixture(scope="session")
def whole(tmp_path_factory):
    return generate(tmp_path_factory.mktemp("whole") / "release", config=CONFIG)


@pytest.fixture(scope="session")
def runs(whole, tmp_path_factory):
    """One model on every suite, three on core and curated illusions, a tuned one, people and a baseline."""
    folder = tmp_path_factory.mktemp("runs")
    raters = {
        "a": Rater("a", 1, cites=0.7),
        "b": Rater("b", 0.7, first=0.4),
        "c": Rater(HOSTILE, 0.4, mumbles=0.2),
    }
    for key, rater in raters.items():
        run_of(rater, whole, folder / key, suites=None if key == "a" else "illusions", limit=70)
        run_of(rater, whole, folder / f"{key}-curated", split="curated", limit=24)
    tuned = {"name": "a+lora", "model": "a", "settings": {"adapter": "lora"}}
    run_of(Rater("tuned", 1.6), whole, folder / "tuned", suites="deadlines", limit=70, **tuned)
    people_run(whole, folder / "people")
    evaluate("baseline:first", whole, out=folder / "first", suites="illusions", limit=70)
    return {path.name: path for path in sorted(folder.iterdir()) if path.is_dir()}


@pytest.fixture(scope="session")
def entries(runs):
    return read_entries([Run(path) for path in runs.values()])
