"""A league's standings, as `run` and `standings` print them."""

import json
from typing import TYPE_CHECKING, Any

from grabuge_cli.entry import warn

if TYPE_CHECKING:
    from grabuge_arena.ratings.standings import Standings


def show_standings(standings: "Standings", form: str, keys: dict[str, Any] | None = None) -> None:
    """Print the standings as a `table`, `csv` or `markdown`, or as `json` with more `keys`."""
    if form in ("json", "csv"):  # Nobody reads their notes.
        for text in standings.anchor_warnings:
            warn(f"Warning: {text}")
    if form == "json":
        print(json.dumps(standings.to_dict() | (keys or {})))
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
