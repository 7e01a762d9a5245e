"""Small files of rows, and scripted raters that answer their prompts."""

from itertools import product
from typing import NamedTuple

import pandas as pd
from support import write_lines

from timeprobe import load
from timeprobe.eval import Run, import_replies, prompts


def story_rows(templates, each, illusion="oddball"):
    for t, n in product(range(templates), range(each)):
        stories = {"control": f"Plain {t} {n}.", "experimental": f"Odd {t} {n}."}
        kind = {"suite": "illusions", "illusion": illusion, "subtype": "containing"}
        yield {"id": f"{illusion}{t}-{n}", "template_id": f"{illusion}{t}", **kind, **stories}


def deadline_rows(templates, each):
    for t, n, window in product(range(templates), range(each), ("open", "closed")):
        text = {"scenario": f"Story {t} {n} is {window}.", "question": "In time?"}
        yield {
            "id": f"d{t}-{n}-{window}",
            "suite": "deadlines",
            "template_id": f"d{t}",
            "window": window,
            **text,
        }


def relation_rows(templates, each):
    for t, n in product(range(templates), range(each)):
        text = {
            "kind": "verify",
            "scenario": f"Periods {t} {n}.",
            "question": "Do they meet?",
            "answer": "yes",
        }
        yield {"id": f"r{t}-{n}", "suite": "relations", "template_id": f"r{t}", **text}


class Answered(NamedTuple):
    run: Run
    table: pd.DataFrame  # A line per reply: the row, the variant, and what was `said`.


def answered(source, folder, rater, skip=lambda row, prompt: False, **selection):
    """Import a rater's replies. It gives a meaning, a rating, None for nonsense, or these by person."""
    release = load(source)
    rows = {row["id"]: row for suite in release.splits for row in release.rows(suite)}
    replies, lines = [], []
    for prompt in prompts(release, **selection):
        row = rows[prompt["row_id"]]
        labels = {meaning: label for label, meaning in (prompt["choices"] or {}).items()}
        given = {} if skip(row, prompt) else rater(row, prompt)
        for who, said in (given if isinstance(given, dict) else {None: given}).items():
            text = repr(round(said, 3)) if isinstance(said, float) else labels.get(said, "Hard to say.")
            replies.append({"id": prompt["id"], "text": text, "participant": who})
            lines.append(
                row
                | prompt["variant"]
                | {"said": float(text) if isinstance(said, float) else said, "who": who}
            )
    folder.mkdir()
    run = import_replies(write_lines(folder / "r.jsonl", replies), release, out=folder / "run", **selection)
    return Answered(run, pd.DataFrame(lines))
