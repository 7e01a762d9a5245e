"""The page and the files beside it."""

import csv
import io
import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import sync_playwright
from report.raters import HOSTILE, Rater, run_of
from support import cli, error_of, record

from timeprobe import TimeprobeError
from timeprobe.eval import score
from timeprobe.report import canvas, report
from timeprobe.report.charts import Dots
from timeprobe.report.formats import as_csv

FLAGS = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
         "--disable-component-update", "--disable-sync"]  # fmt: skip


@pytest.fixture(scope="module")
def page(runs, tmp_path_factory):
    out = tmp_path_factory.mktemp("page") / "my #1 report.html"
    result = cli("report", *runs.values(), "--out", out)
    assert (result.exit_code, result.stdout) == (0, f"{out}\n")
    return out


@pytest.fixture(scope="module")
def files(page):
    return page.with_name("my #1 report-files")


@pytest.fixture
def tiny(whole, tmp_path):
    return run_of(Rater("mute", mumbles=1), whole, tmp_path / "run", suites="deictic", limit=6)


def test_the_page_opens_offline_fits_a_phone_and_shows_names_as_text(page, files):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=FLAGS)
        tab, requests = browser.new_page(viewport={"width": 360, "height": 700}), []
        tab.on("request", lambda request: requests.append(request.url))
        tab.goto(page.as_uri())
        tab.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
        assert [url for url in requests if not url.startswith("data:")] == [page.as_uri()]
        assert tab.evaluate("document.documentElement.scrollWidth <= innerWidth")
        images = tab.evaluate("[...document.images].map(i => i.naturalWidth > 0 && i.alt.length > 40)")
        assert images == [True] * len(list(files.glob("*.pdf")))
        assert tab.locator("script, #planted").count() == 0
        assert HOSTILE in tab.locator("#overview-headlines tbody th").all_text_contents()
        assert "<script>alert(1)</script>" in tab.locator("#samples").text_content()
        links = tab.evaluate("[...document.querySelectorAll('.files a')].map(a => a.href)")
        assert sorted(links) == sorted(path.as_uri() for path in files.iterdir())
        assert tab.locator(".missing b").all_text_contents() == ["Without and with the checker."]
        tab.get_by_role("link", name="Deadlines").click()
        assert abs(tab.locator("#deadlines h2").bounding_box()["y"]) < 60


def test_figures_are_truetype_and_their_csv_has_the_numbers_of_score(files, runs):
    for path in files.glob("*.pdf"):
        assert b"/FontFile2" in path.read_bytes() and b"/Type3" not in path.read_bytes()
    rows = list(csv.DictReader((files / "illusions-per-model-2way.csv").read_text("utf-8").splitlines()))
    assert {row["model"] for row in rows} == {"a", "b", f"'{HOSTILE}", "people (curated)", "baseline:first"}
    records = score(runs["b"])
    for row in (row for row in rows if row["model"] == "b"):
        where = {key: row[key] for key in ("illusion", "perspective", "protocol")}
        expected = record(records, "illusions", "p_experimental", **where)
        assert all(float(row[key]) == expected[key] for key in ("value", "low", "high", "q"))


def test_a_chart_puts_each_value_on_its_own_line_and_stars_by_q():
    rows = [
        {"model": "$x^$", "side": "left", "value": 0.9, "low": 0.8, "high": 1, "p": 0.001, "q": 0.01},
        {"model": "模", "side": "left", "value": 0.2, "low": 0.1, "high": 0.4, "p": 0.01, "q": 0.2},
        {"model": "模", "side": "right", "value": None, "low": None, "high": None},
    ]
    chart = Dots("share", ("side",))
    left, right = chart(rows).axes
    dots, stars = left.lines
    assert [text.get_text() for text in left.get_yticklabels()] == ["$x^$", r"\u6a21"]
    assert dots.get_xydata().tolist() == [[0.9, 0], [0.2, 1]] and list(stars.get_ydata()) == [0]
    assert [(text.get_text(), text.get_position()[1]) for text in right.texts] == [("n/a", 1)]
    assert canvas.rendered(chart, rows) == canvas.rendered(chart, rows)


def test_fourteen_long_names_fit_a_page_unclipped():
    names = [f"{'organisation/Model-' * (n % 5 + 1)}{n}" for n in range(14)]
    rows = [{"model": name, "panel": panel, "value": 0.5} for name in names for panel in "abcdefgh"]
    outside = []

    def chart(rows):
        figure = Dots("share", ("panel",), across=4)(rows)
        labels = figure.axes[0].get_yticklabels()
        assert len({text.get_text() for text in labels}) == 14 and figure.get_figheight() <= 9.01
        boxes = [text.get_window_extent() for text in labels]
        outside.extend(box for box in boxes if box.x0 < 0 or box.count_overlaps(boxes) > 1)
        return figure

    canvas.rendered(chart, rows)
    assert not outside


def test_text_that_a_spreadsheet_would_run_is_defused_but_numbers_are_not():
    cells = ["=1+1", "+1", "-1+1", "@x", "\t=1", " =1", "a=1", -0.5, None]
    _, line = csv.reader(io.StringIO(as_csv([dict(enumerate(cells))])))
    assert line == ["'=1+1", "'+1", "'-1+1", "'@x", "'\t=1", "' =1", "a=1", "-0.5", ""]


def test_latex_specials_are_escaped(files):
    escaped = r"=\$\textbackslash{}x\$ \textless{}b id=planted\textgreater{}"
    escaped += r"\&\_\%\#\{\textasciitilde{}\textasciicircum{}\}"
    assert escaped in (files / "overview-headlines.tex").read_text("utf-8")


@pytest.mark.slow
def test_every_table_compiles(files, tmp_path):
    if not shutil.which("pdflatex"):
        pytest.skip("needs pdflatex on PATH")
    tables = "\\clearpage\n".join(path.read_text("utf-8") for path in sorted(files.glob("*.tex")))
    document = r"\documentclass{article}\usepackage{booktabs,graphicx}"
    document += rf"\begin{{document}}{tables}\end{{document}}"
    (tmp_path / "all.tex").write_text(document, "utf-8")
    result = subprocess.run(
        ["pdflatex", "-halt-on-error", "all"], cwd=tmp_path, capture_output=True, input=b""
    )
    assert result.returncode == 0, result.stdout[-2000:]


def test_what_the_runs_cannot_support_says_what_is_missing(tiny, tmp_path):
    text = report(tiny, tmp_path / "r.html").read_text("utf-8")
    assert "<img" not in text and "too few replies were parsed" in text
    assert "needs a run of the deadlines suite" in text and "one of them with --split curated" in text


def test_an_incomplete_run_is_announced_on_the_page_and_the_terminal(whole, tmp_path):
    run = run_of(Rater("half", mumbles=1), whole, tmp_path / "run", suites="deictic", limit=6, share=0.5)
    assert "Warning: INCOMPLETE: half." in cli("report", run, "--out", tmp_path / "r.html").stderr
    assert "INCOMPLETE: half." in (tmp_path / "r.html").read_text("utf-8")
    assert "INCOMPLETE: half." in (tmp_path / "r-files/overview-unparsed.tex").read_text("utf-8")


@pytest.mark.parametrize("taken", ["r.html", "r-files/mine.txt"])
def test_nothing_is_overwritten(tiny, tmp_path, taken):
    path = tmp_path / "out" / taken
    path.parent.mkdir(parents=True)
    path.write_text("mine")
    assert "already exists" in error_of(cli("report", tiny, "--out", tmp_path / "out/r.html"))
    assert [p.read_text() for p in (tmp_path / "out").rglob("*") if p.is_file()] == ["mine"]


def test_an_interrupted_report_leaves_nothing(tiny, tmp_path, monkeypatch):
    def interrupt(*args):
        raise KeyboardInterrupt

    monkeypatch.setattr("timeprobe.report.page.as_latex", interrupt)
    with pytest.raises(KeyboardInterrupt):
        report([tiny], tmp_path / "out/r.html")
    assert not list((tmp_path / "out").iterdir())


def test_bad_input_gives_one_line(tiny, tmp_path, monkeypatch):
    out = tmp_path / "r.html"
    assert "given twice" in error_of(cli("report", tiny, tiny, "--out", out))
    assert "is not a run" in error_of(cli("report", tmp_path, "--out", out))
    assert "ends in .html" in error_of(cli("report", tiny, "--out", tmp_path / "r.pdf"))
    with pytest.raises(TimeprobeError, match="at least one run"):
        report([], out)
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    assert 'pip install ".[report]"' in error_of(cli("report", tiny, "--out", out))
