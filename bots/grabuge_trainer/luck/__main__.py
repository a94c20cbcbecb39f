"""The command line of the luck network's trainer."""

from pathlib import Path

import click

from grabuge_trainer.luck.run import train

_POSITIVE = click.IntRange(min=1)


@click.command(context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.argument("weights", type=click.Path(dir_okay=False, writable=True, path_type=Path))
@click.option("--seed", type=click.IntRange(min=0), default=1, help="Decides every game and step.")
@click.option("--generations", type=_POSITIVE, default=150, help="Rounds of playing and fitting.")
@click.option("--games", type=_POSITIVE, default=500, help="Games in each generation.")
def main(weights: Path, seed: int, generations: int, games: int) -> None:
    """Train the network that estimates luck, and write it to WEIGHTS, a file named *.npz."""
    if weights.suffix != ".npz" or not weights.parent.is_dir():
        raise click.BadParameter("name a .npz file in a folder that exists", param_hint="WEIGHTS")
    for progress in train(weights, seed, generations, games):
        click.echo(progress, err=True)


if __name__ == "__main__":
    main(prog_name="python -m grabuge_trainer.luck")
