"""The report command."""

import click

COMMANDS: tuple[click.Command, ...] = ()
