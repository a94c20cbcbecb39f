"""What the commands `sprt`, `tune` and `sweep` share."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from grabuge_cli import flags
from grabuge_cli.log import showing_log, silence_dask


def setup_flags(out_help: str) -> Callable[[Any], Any]:
    """The flags of `modes.experiment.Setup`, with --json and -v."""
    folder = flags.NamedPath(file_okay=False, path_type=Path)
    return flags.together(
        flags.league_flag,
        click.option("--out", type=folder, metavar="DIR", help=out_help),
        flags.fresh_flag,
        click.option("--raw", is_flag=True, help="Count wins as they fell, with the luck left in."),
        flags.rules_flags,
        flags.clock_flags,
        flags.seed_flag,
        flags.worker_flags,
        flags.sandbox_flag,
        flags.json_flag,
        flags.verbose_flag,
    )


@contextmanager
def playing(given: Mapping[str, Any], verbose: bool, *, kept: bool = True) -> Iterator[None]:
    """Show the log, and after an interrupt say how to resume, if the games are `kept`."""
    if given["scheduler"]:
        silence_dask()
    try:
        with showing_log(verbose):
            yield
    except KeyboardInterrupt as interrupt:
        resume = f"Run the same command again{' (without --fresh)' * given['fresh']} to resume."
        interrupt.add_note(resume if kept else "With --out it could resume.")
        raise
