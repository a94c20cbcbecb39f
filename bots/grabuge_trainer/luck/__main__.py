"""The command line of the luck network's trainer."""

from pathlib import Path

import click

from grabuge_protocol import GrabugeError
from grabuge_trainer.luck.run import train
from grabuge_trainer.run import Settings

_POSITIVE = click.IntRange(min=1)


@click.command(context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--seed", type=click.IntRange(min=0), default=1, help="Decides every game and step.")
@click.option("--generations", type=_POSITIVE, default=101, help="Rounds of playing and fitting.")
@click.option("--games", type=_POSITIVE, default=500, help="Games in each generation.")
@click.option("--refine", type=click.Path(path_type=Path), help="Go on from these weights.")
def main(folder: Path, seed: int, generations: int, games: int, refine: Path | None) -> None:
    """Train the network that estimates luck, and write it to FOLDER/weights.npz.

    Run the same command again to go on after a stop.
    """
    try:
        for progress in train(folder, Settings(seed, generations, games), refine):
            click.echo(progress, err=True)
    except (GrabugeError, OSError) as error:
        raise click.ClickException(str(error)) from None
    click.echo(folder / "weights.npz")


if __name__ == "__main__":
    main(prog_name="python -m grabuge_trainer.luck")
