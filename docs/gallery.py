"""Write gallery.md: an example of every kind and subtype in the newest bundled release."""

import difflib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from timeprobe import load
from timeprobe.core import deadlines, relations
from timeprobe.core.illusions import SUBTYPES

Rows = Iterable[dict[str, Any]]

HEADING = """# Gallery

Rows of `core` in release {version}, with what differs within a pair in bold. The text is model-written.
`docs/gallery.py` generates this page, and `timeprobe show` prints whole prompts."""


def marked(story: str, other: str) -> str:
    words = story.split()
    changes = difflib.SequenceMatcher(None, words, other.split(), autojunk=False).get_opcodes()
    runs = ((kind, " ".join(words[start:end])) for kind, start, end, _, _ in changes if end > start)
    return " ".join(text if kind == "equal" else f"**{text}**" for kind, text in runs)


def twins(rows: Rows) -> Iterator[str]:
    rows = sorted(
        (row for row in rows if row["margin"] == "near"), key=lambda row: row["window"], reverse=True
    )
    for kind in deadlines.KINDS:
        first = next(row for row in rows if row["kind"] == kind)
        open_, closed = (row["scenario"] for row in rows if row["twin_id"] == first["twin_id"])
        yield f"### `{kind}`"
        yield (
            f"- Open: {marked(open_, closed)}\n- Closed: {marked(closed, open_)}\n"
            f"- Asked: {first['question']} / {first['opposite_question']}"
        )


def questions(rows: Rows) -> Iterator[str]:
    first = {row["kind"]: row for row in reversed(list(rows))}
    for kind in relations.KINDS:
        row = first[kind]
        yield from (f"### `{kind}`", f"```\n{row['scenario']}\n\n{row['question']}\n```")
        yield f"Answer: `{row['answer']}`."


def stories(rows: Rows) -> Iterator[str]:
    first: dict[str, dict[str, Any]] = {}
    for row in rows:
        if row["length"] == "short":
            first.setdefault(row["subtype"] if row["condition"] == "main" else row["condition"], row)
    for key, group in (SUBTYPES | {"null": "control", "length": "control"}).items():
        row = first[key]
        focus = f" The part to judge: {row['focus']}." if row["focus"] else ""
        yield from [
            f"### {group}: `{key}`",
            f"From `{row['template_id']}`.{focus}",
            f"- Control: {marked(row['control'], row['experimental'])}\n"
            f"- Experimental: {marked(row['experimental'], row['control'])}",
        ]


def gallery() -> str:
    release = load()
    blocks = [HEADING.format(version=release.version)]
    for suite, section in (("deadlines", twins), ("relations", questions), ("illusions", stories)):
        blocks += [f"## `{suite}`", *section(release.rows(suite))]
    return "\n\n".join(blocks) + "\n"


if __name__ == "__main__":
    Path(__file__).with_suffix(".md").write_text(gallery(), "utf-8")
