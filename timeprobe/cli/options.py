"""Options that several commands take."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., Any])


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
