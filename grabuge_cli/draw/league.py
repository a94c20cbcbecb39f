"""A league's standings and forfeits, as `run` and `standings` print them."""

import json
import shlex
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from grabuge_arena.referee.wording import evidence_lines, forfeit_line
from grabuge_arena.results import Results

if TYPE_CHECKING:
    from grabuge_arena.ratings.standings import Standings


def show_standings(standings: "Standings", form: str) -> None:
    """Print the standings as a `table`, `json`, `csv` or `markdown`."""
    if form == "json":
        print(json.dumps(standings.to_dict()))
        return
    from rich.console import Console

    from grabuge_cli.draw.standings import print_standings, standings_csv, standings_markdown

    if form == "table":
        console = Console()
        with console.capture() as drawn:  # Rich would take a closed pipe for a failure.
            print_standings(standings, console)
        print(drawn.get(), end="")
    else:
        print((standings_csv if form == "csv" else standings_markdown)(standings), end="")


def show_forfeits(results: Results, out: Path | None, write: Callable[[str], None]) -> None:
    """List every forfeit with the command that shows it, and the first of a kind in full."""
    export = ["grabuge-arena", "export", str(results.league.path or "-")]
    export += ["--out", str(out)] if out else []
    kinds: set[tuple[str, str]] = set()
    for game, seat, cause, evidence in results.forfeits():
        name = game.seats[seat]
        lines = [] if kinds else ["", "Forfeits"]
        lines.append(forfeit_line(seat, name, game.reason, cause))
        if (name, game.reason) not in kinds:
            kinds.add((name, game.reason))
            lines += evidence_lines(evidence)
        write("\n".join([*lines, f"  {shlex.join(export)} --game {game.id} | grabuge replay -"]))
