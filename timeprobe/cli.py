"""The command line. A command parses options, calls one library function and prints.

Imports wait until a command runs, so that `--help` is instant.
"""

import errno
import io
import json
import logging
import sys
from collections.abc import Callable
from typing import Any, TypeVar

import click

from .core.errors import InvalidRelease, TimeprobeError, one_line
from .core.version import VERSION

Command = TypeVar("Command", bound=Callable[..., Any])


class BadInput(click.ClickException):
    exit_code = 2


class Warnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        click.echo(f"Warning: {record.getMessage()}", err=True)


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(errors="backslashreplace")  # A name may not fit the terminal's encoding.
        log, handler = logging.getLogger("timeprobe"), Warnings()
        log.addHandler(handler)
        try:
            return super().invoke(ctx)
        except TimeprobeError as error:
            raise BadInput(one_line(error, 1000)) from None
        except OSError as error:
            if error.errno == errno.EPIPE:
                raise
            raise BadInput(
                f"{error.filename}: {error.strerror}." if error.filename else one_line(error)
            ) from None
        finally:
            log.removeHandler(handler)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION, prog_name="timeprobe")
def main() -> None:
    """Generate, freeze and score a benchmark of how language models understand time."""


def selection(limit: int | None = None) -> Callable[[Command], Command]:
    options = [
        click.option("--release", metavar="RELEASE", help="A release's folder, or a JSONL file of rows."),
        click.option("--suite", "suites", multiple=True, metavar="S", help="May be repeated. [default: all]"),
        click.option("--split", default="core", show_default=True, metavar="SPLIT"),
        click.option(
            "--limit",
            type=click.IntRange(min=1),
            default=limit,
            show_default=True,
            metavar="N",
            help="At most N rows per suite: an even sample, always the same.",
        ),
    ]

    def add(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return add


@main.command()
@click.argument("out")
@click.option("--seed", type=int, default=42, show_default=True)
@click.option("--suite", "suites", multiple=True, metavar="S", help="May be repeated. [default: all]")
@click.option(
    "--events", metavar="FILE", help="CSV, TSV, JSON, JSONL or SPARQL results. [default: synthetic]"
)
@click.option("--config", metavar="FILE", help="Sizes, as TOML, JSON or YAML.")
@click.option("--templates", metavar="DIR", help="Templates that replace the bundled ones of the same path.")
@click.option("--fillers", metavar="DIR", help="Filler lists that replace the bundled ones of the same path.")
@click.option("--paraphraser", metavar="MODEL", help="A model to reword the illusions. [default: none]")
@click.option("--version", metavar="V", help="The release's version. [default: made from its hash]")
@click.option("--start-column", metavar="NAME", help="The events file's column of start dates.")
@click.option("--end-column", metavar="NAME", help="Its column of end dates.")
@click.option("--id-column", metavar="NAME", help="Its column that tells events apart.")
@click.option("--label-column", metavar="NAME", help="Its column of event names.")
@click.option("--date-order", type=click.Choice(["dmy", "mdy"]), help="How to read 03/04/2020.")
def generate(out: str, paraphraser: str | None, **options: Any) -> None:
    """Write a validated release to the new folder OUT."""
    from .generators import generate
    from .tables import release_summary

    if paraphraser:
        from .eval import text_function

        options["paraphraser"] = text_function(paraphraser)
    click.echo(release_summary(generate(out, **options)))


@main.command()
@click.argument("release")
def validate(release: str) -> None:
    """Check every hash, row and label of RELEASE."""
    from .core.validation import validate

    try:
        checked = validate(release)
    except InvalidRelease as error:
        raise click.ClickException(one_line(error, 1000)) from None
    rows = sum(count for splits in checked.splits.values() for count in splits.values())
    click.echo(f"{release} is valid: release {checked.version}, {rows:,} rows.")


@main.command()
@click.argument("release")
@click.option("--json", "as_json", is_flag=True, help="Print an array of flat records.")
def audit(release: str, as_json: bool) -> None:
    """Look for shortcuts, duplicates, imbalance and text faults in RELEASE."""
    from .audit import audit
    from .tables import audit_tables

    records = audit(release)
    click.echo(json.dumps(records, indent=2) if as_json else audit_tables(records))
    if failed := sum(record["ok"] is False for record in records):
        raise click.ClickException(f"{release} fails {failed} of its checks.")


@main.command()
@click.argument("matching", metavar="[TEXT]", default="")
@click.option("--pairs", type=click.IntRange(min=0), default=1, show_default=True, help="Shown per length.")
@click.option("--seed", type=int, default=0)
@click.option("--templates", metavar="DIR", help="Your own templates.")
@click.option("--fillers", metavar="DIR", help="Your own filler lists.")
def preview(**options: Any) -> None:
    """Check the story templates whose path holds TEXT, and print sample pairs."""
    from .generators.illusions.preview import preview

    for template_id, samples, advice in preview(**options):
        for drawn in samples:
            click.echo(
                f"--- {template_id}, {drawn.length}" + (f" (focus: {drawn.focus})" if drawn.focus else "")
            )
            click.echo(f"control:      {drawn.pair.control}\nexperimental: {drawn.pair.experimental}")
        for line in advice:
            click.echo(f"Warning: {template_id}: {line}", err=True)


@main.command()
@selection(limit=2)
def show(**options: Any) -> None:
    """Print a few prompts as a model would get them."""
    from .eval import prompts
    from .tables import prompt_text

    for prompt in prompts(**options):
        click.echo(prompt_text(prompt))


@main.command("eval")
@click.argument("model")
@click.option("--out", metavar="RUN", help="The run's folder. [default: runs/NAME-MODE]")
@selection()
@click.option(
    "--mode",
    type=click.Choice(["generate", "choice"]),
    default="generate",
    show_default=True,
    help="Read free text, or score the allowed answers by log-probability.",
)
@click.option("--max-new-tokens", type=click.IntRange(min=1), metavar="N", help="[default: the suite's own]")
@click.option("--name", help="What to call the model in scores. [default: MODEL]")
@click.option("--revision", help="The model's branch, tag or commit on Hugging Face.")
@click.option("--device", help="A torch device. [default: cuda if there is one, else cpu]")
@click.option("--dtype", help="float32, bfloat16 or float16. [default: float32 on a CPU, else the model's]")
def evaluate(model: str, **options: Any) -> None:
    """Run MODEL on a release and print its scores. The same command resumes a run.

    MODEL is a Hugging Face name or folder, or baseline:NAME (first, last, random or oracle).
    """
    from .eval import evaluate

    try:
        run = evaluate(model, **options)
    except KeyboardInterrupt:
        raise click.ClickException(
            "Stopped. The replies so far are saved: run the same command to go on."
        ) from None
    click.echo(f"Saved in {run.path}", err=True)
    if not _print_scores(run):
        raise click.ClickException(f"{run.path} is unfinished. Run the same command to try the rest again.")


@main.command()
@click.argument("out", metavar="OUT.jsonl")
@selection()
def prompts(out: str, **options: Any) -> None:
    """Write the prompts that eval would send, to answer them elsewhere."""
    from .eval import write_prompts

    click.echo(f"Wrote {write_prompts(out, **options):,} prompts to {out}.")


@main.command("import")
@click.argument("replies", metavar="REPLIES.jsonl")
@click.option("--out", required=True, metavar="RUN", help="The new run's folder.")
@selection()
@click.option("--name", help="What to call the model in scores. [default: the file's name]")
def import_(replies: str, **options: Any) -> None:
    """Make a run of replies collected elsewhere, a line of {"id", "text"} each, and print its scores."""
    from .eval import import_replies

    _print_scores(import_replies(replies, **options))


@main.command()
@click.argument("run")
@click.option("--json", "as_json", is_flag=True, help="Print an array of flat records.")
def score(run: str, as_json: bool) -> None:
    """Print the scores of RUN, with their intervals."""
    _print_scores(run, as_json)


def _print_scores(run: Any, as_json: bool = False) -> bool:
    """Returns whether they are complete."""
    from .eval import Run, score
    from .tables import score_tables

    records = score(run)
    click.echo(
        json.dumps(records, indent=2, allow_nan=False) if as_json else score_tables(Run(run).info, records)
    )
    return all(record["complete"] for record in records)
