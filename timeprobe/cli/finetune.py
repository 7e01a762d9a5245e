"""The finetune command."""

import click

COMMANDS: tuple[click.Command, ...] = ()
