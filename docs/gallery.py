"""Write gallery.md: the first short pair of each subtype and of each control, from the default seed."""

import difflib
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from timeprobe.core.illusions import SUBTYPES
from timeprobe.generators import generate

HEADING = """# Gallery

A short pair of each subtype of `illusions/core` at seed 42, with the differences in bold. The stories are
model-written. `docs/gallery.py` generates this page."""


def marked(story: str, other: str) -> str:
    words = story.split()
    changes = difflib.SequenceMatcher(None, words, other.split(), autojunk=False).get_opcodes()
    runs = ((kind, " ".join(words[start:end])) for kind, start, end, _, _ in changes if end > start)
    return " ".join(text if kind == "equal" else f"**{text}**" for kind, text in runs)


def gallery(rows: Iterable[dict[str, Any]]) -> str:
    first: dict[str, dict[str, Any]] = {}
    for row in rows:
        if row["length"] == "short":
            first.setdefault(row["subtype"] if row["condition"] == "main" else row["condition"], row)
    blocks = [HEADING]
    for key, group in (SUBTYPES | {"null": "control", "length": "control"}).items():
        row = first[key]
        focus = f" The part to judge: {row['focus']}." if row["focus"] else ""
        blocks += [
            f"## {group}: `{key}`",
            f"From `{row['template_id']}`.{focus}",
            f"- Control: {marked(row['control'], row['experimental'])}\n"
            f"- Experimental: {marked(row['experimental'], row['control'])}",
        ]
    return "\n\n".join(blocks) + "\n"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        release = generate(Path(scratch, "release"), suites="illusions")
        Path(__file__).with_suffix(".md").write_text(gallery(release.rows("illusions")), "utf-8")
