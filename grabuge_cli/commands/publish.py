"""`grabuge-arena publish`."""

from pathlib import Path

import click

from grabuge_arena import Results
from grabuge_arena.workers.cores import usable_cores
from grabuge_cli import flags
from grabuge_cli.entry import warn
from grabuge_cli.log import showing_log
from grabuge_protocol.text import counted, printable


@click.command()
@flags.league_argument
@click.argument("folder", metavar="DIR", type=flags.FOLDER)
@flags.private_flag
@flags.info_flag
def publish(
    league_file: Path, folder: Path, out: Path | None, private: Path | None, info: bool
) -> None:
    """Write a static site with the ladder and every replay, and print its path.

    It works from a disk or any web host. Publishing again writes only what is new, and removes only
    files that it wrote.
    """
    from grabuge_arena.web import publishing  # loads Jinja2 and NumPy

    results = Results.open(league_file, out=out)
    with showing_log():
        done = publishing.publish(
            results, folder, private=private, info=info, processes=usable_cores()
        )
    warn(
        f"The site replays {counted(done.games, 'game')}."
        f" Wrote {counted(done.written, 'file')}, and removed {done.removed:,}"
    )
    if done.omitted:
        warn(f"Warning: the oldest {done.omitted:,} games are rated, and are past a site's limit")
    if private:
        warn(f"{private} holds {counted(len(done.packs), 'pack')}: give each entry only its own")
        for name, pack in done.packs.items():
            if pack != name:
                warn(f'The pack of "{printable(name)}" is {private / pack}')
    print(folder / "index.html")
