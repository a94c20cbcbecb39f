"""The trainer's command line."""

import os
import sys
from pathlib import Path

import click

from grabuge_protocol import GrabugeError
from grabuge_trainer.run import Settings, train

_POSITIVE = click.IntRange(min=1)


@click.command(context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--seed", type=click.IntRange(min=0), default=1, help="Decides every game and step.")
@click.option("--generations", type=_POSITIVE, default=350, help="Rounds of playing and fitting.")
@click.option("--games", type=_POSITIVE, default=1000, help="Games in each generation.")
@click.option("--concurrency", type=_POSITIVE, help="Games at once.  [default: the cores]")
def main(folder: Path, seed: int, generations: int, games: int, concurrency: int | None) -> None:
    """Train a network by self-play, and write it to FOLDER/weights.npz.

    FOLDER also holds the checkpoints. Run the same command again to go on after a stop.
    """
    settings = Settings(seed, generations, games)
    try:
        for progress in train(folder, settings, concurrency or os.cpu_count() or 1):
            click.echo(progress, err=True)
    except (GrabugeError, OSError) as error:
        click.echo(f"Error: {error}", err=True)
        sys.exit(2)
    except KeyboardInterrupt:
        click.echo("Stopped. The same command goes on from the last checkpoint.", err=True)
        sys.exit(130)
    click.echo(folder / "weights.npz")


if __name__ == "__main__":
    main(prog_name="python -m grabuge_trainer")
