"""Commands that show prompts, hand them out and take their replies back."""

from typing import Any

import click

from .options import selection
from .scores import print_scores


@click.command()
@selection(limit=2)
def show(**options: Any) -> None:
    """Print a few prompts as a model would get them."""
    from ..eval import prompts
    from ..tables import prompt_text

    for prompt in prompts(**options):
        click.echo(prompt_text(prompt))


@click.command()
@click.argument("out", metavar="OUT.jsonl")
@selection()
def prompts(out: str, **options: Any) -> None:
    """Write the prompts that eval would send, to answer them elsewhere."""
    from ..eval import write_prompts

    click.echo(f"Wrote {write_prompts(out, **options):,} prompts to {out}.")


@click.command("import")
@click.argument("replies", metavar="REPLIES.jsonl")
@click.option("--out", required=True, metavar="RUN", help="The new run's folder.")
@selection()
@click.option("--name", help="What to call the model in scores. [default: the file's name]")
def import_(replies: str, **options: Any) -> None:
    """Make a run of replies collected elsewhere, a line of {"id", "text"} each, and print its scores."""
    from ..eval import import_replies

    print_scores(import_replies(replies, **options))


COMMANDS = (show, prompts, import_)
