"""`grabuge-arena init`."""

import shlex
from importlib.resources import files

import click

from grabuge_cli import flags
from grabuge_cli.entry import warn
from grabuge_protocol import GrabugeError


@click.command()
@click.argument(
    "file", default="league.yaml", type=flags.NamedPath(dir_okay=False, allow_dash=True)
)
def init(file: str) -> None:
    """Write a commented league file to start from.

    FILE is league.yaml unless you name another, or - for standard output.
    """
    text = files("grabuge_arena.config").joinpath("starter.yaml").read_text(encoding="utf-8")
    if file == "-":
        print(text, end="")
        return
    try:
        with open(file, "x", encoding="utf-8") as stream:
            stream.write(text)
    except FileExistsError:
        raise GrabugeError(f"{file} already exists: name another file") from None
    warn(f"Wrote {file}. Next: grabuge-arena run {shlex.quote(file)}")
