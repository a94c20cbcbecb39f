"""A program's commands, each of which loads only when it is needed."""

import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Any

import click

from grabuge_cli.entry import BAD_INPUT, plain_failures, warn, with_flags
from grabuge_protocol import GrabugeError


class CommandGroup(click.Group):
    """A group whose command NAME is the function NAME in grabuge_cli/commands/NAME.py.

    It handles failures before click can, which has other words and statuses for them.
    """

    def __init__(self, name: str, commands: Sequence[str], help: str) -> None:
        super().__init__(name, help=help, context_settings={"help_option_names": ["-h", "--help"]})
        self._names = list(commands)
        click.version_option(package_name="grabuge")(self)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return self._names

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self._names:
            return None
        module = import_module(f"grabuge_cli.commands.{cmd_name}")
        command: click.Command = getattr(module, cmd_name)
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        """Refuse a flag that takes one value and is given two: click would drop the first."""
        name, command, rest = super().resolve_command(ctx, args)
        if command:
            inner = click.Context(command, ctx, name, resilient_parsing=True)
            *_, given = command.make_parser(inner).parse_args(list(rest))
            for flag in given:
                single = isinstance(flag, click.Option) and not (flag.multiple or flag.is_flag)
                if single and given.count(flag) > 1:
                    raise click.UsageError(f"{flag.opts[0]} takes one value: give it once", inner)
        return name, command, rest

    def make_context(self, *arguments: Any, **keywords: Any) -> click.Context:
        with plain_failures():  # --help loads every command.
            return super().make_context(*arguments, **keywords)

    def invoke(self, ctx: click.Context) -> None:
        try:
            with plain_failures():
                super().invoke(ctx)
        except GrabugeError as error:
            warn(f"Error: {with_flags(str(error))}")
            sys.exit(BAD_INPUT)
