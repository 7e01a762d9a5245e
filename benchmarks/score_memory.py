"""The memory that `import` and `score` need for a reply to every prompt of `deictic/full`."""

import json
import random
import sys
import tempfile
from pathlib import Path

from measure import in_own_process, machine, verdicts

from timeprobe.eval import import_replies, prompts, score
from timeprobe.generators import generate


def write_replies(folder: Path) -> None:
    """In random order, as a batch API returns them. One in ten is a sentence."""
    release = generate(folder / "release", suites=["deictic"])
    ids = [prompt["id"] for prompt in prompts(release, split="full")]
    draw = random.Random(0)
    draw.shuffle(ids)
    with (folder / "replies.jsonl").open("w") as file:
        for prompt_id in ids:
            text = f"{draw.uniform(-1, 1):.2f}"
            if draw.random() < 0.1:
                text = f"The event lies some 40 years from the present date, so my rating is **{text}**."
            file.write(json.dumps({"id": prompt_id, "text": text, "finish_reason": "stop"}) + "\n")


def run_import(folder: Path) -> None:
    import_replies(folder / "replies.jsonl", folder / "release", out=folder / "run", split="full")


def run_score(folder: Path) -> None:
    whole = next(record for record in score(folder / "run") if record["metric"] == "mean_rating")
    print(f"mean rating {whole['value']:.4f} [{whole['low']:.4f}, {whole['high']:.4f}], n = {whole['n']:,}")


def main() -> int:
    print(machine())
    with tempfile.TemporaryDirectory() as scratch:
        in_own_process(write_replies, Path(scratch))
        costs = {
            "import": in_own_process(run_import, Path(scratch)),
            "score": in_own_process(run_score, Path(scratch)),
        }
    for name, cost in costs.items():
        print(f"{name}: {cost.seconds:.0f} s, {cost.megabytes:,.0f} MB")
    return verdicts(
        {f"score under 2 GB: {costs['score'].megabytes:,.0f} MB": costs["score"].megabytes < 2000}
    )


if __name__ == "__main__":
    sys.exit(main())
