"""`grabuge new`."""

import shlex
from pathlib import Path

import click

from grabuge_bots.starters import BOT_FILE, LEAGUE_FILE, STARTERS, find_language, write_starter
from grabuge_cli import flags
from grabuge_cli.entry import warn


@click.command(epilog=f"Languages: {', '.join(STARTERS)}.")
@click.argument("language")
@click.argument("folder", metavar="DIR", type=flags.NamedPath(path_type=Path))
@click.option("--search", is_flag=True, help="One that already searches: python, c or cpp.")
def new(language: str, folder: Path, search: bool) -> None:
    """Write a working bot to start from, its bot.yaml, and a league for it.

    The bot is one file with no dependency. With --search it uses the search of the built-in bots,
    and has a short judge to improve. No file in DIR is ever replaced.
    """
    starter = write_starter(find_language(language), folder, search=search)
    steps = [
        (f"cd {shlex.quote(str(folder))}", "") if folder != Path() else None,
        ("grabuge check .", "test it against the protocol"),
        ("grabuge game . book", "watch it play"),
        (f"grabuge-arena run {LEAGUE_FILE}", "rate it against the built-ins"),
    ]
    print(f"Wrote {folder / starter.source}, with {BOT_FILE} and {LEAGUE_FILE} beside it. Next:\n")
    for command, purpose in filter(None, steps):
        print(f"  {command:<31}# {purpose}" if purpose else f"  {command}")
    again = "rebuilds the bot and replays its games" if starter.build else "replays the bot's games"
    part = "the judge" if search else "`choose`"
    print(
        f"\nThen edit {part} in {starter.source}. The last command {again}."
        "\nTo learn the game, take a seat yourself: grabuge play"
    )
    if program := starter.missing_program:
        warn(f"Warning: this bot needs {program}, which is not on PATH.")
