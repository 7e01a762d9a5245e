"""Commands that print scores."""

import json
from typing import Any

import click


@click.command()
@click.argument("run")
@click.option("--json", "as_json", is_flag=True, help="Print an array of flat records.")
def score(run: str, as_json: bool) -> None:
    """Print the scores of RUN, with their intervals."""
    print_scores(run, as_json)


def print_scores(run: Any, as_json: bool = False) -> bool:
    """Returns whether they are complete."""
    from ..eval import Run, score
    from ..tables import score_tables

    records = score(run)
    click.echo(
        json.dumps(records, indent=2, allow_nan=False) if as_json else score_tables(Run(run).info, records)
    )
    return all(record["complete"] for record in records)


COMMANDS = (score,)
