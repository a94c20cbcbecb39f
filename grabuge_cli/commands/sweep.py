"""`grabuge-arena sweep`."""

import json
import sys
from typing import TYPE_CHECKING, Any

import click

import grabuge_arena
from grabuge_cli import flags
from grabuge_cli.draw.columns import elo_range, paragraphs, table
from grabuge_cli.draw.csv import write_csv
from grabuge_cli.entry import FAILED
from grabuge_cli.log import showing_log
from grabuge_protocol.text import listed, printable

if TYPE_CHECKING:
    from grabuge_arena.modes.sweep.result import SweepResult


@click.command()
@click.argument("bot")
@click.option(
    "--param", multiple=True, metavar="NAME=V1,V2,...", help="An option's values. May repeat."
)
@click.option("--times", metavar="T1,T2,...", help="Clocks for BOT. Its opponents keep --time.")
@click.option(
    "--against", multiple=True, metavar="BOT", help="An opponent. May repeat.  [default: BOT]"
)
@flags.setting("--deals", "N", "For each row, against each one.", default=200, show_default=True)
@flags.option_flag
@flags.format_flag("table", "csv", "json")
@flags.setup_flags("Keep the games and the page here.  [default: a folder in sweep.results]")
def sweep(as_json: bool, form: str, **given: Any) -> None:
    """Play every combination of some values of BOT's options, and of clocks.

    All of them meet the same opponents on the same cards. The same command with more values or
    more deals plays only the games that are new.
    """
    with showing_log():
        result = grabuge_arena.sweep(**given)
    if as_json or form == "json":
        print(json.dumps(result.to_dict()))
    elif form == "csv":
        rows = result.table()
        write_csv([rows[0], *(row.values() for row in rows)])
    else:
        print("\n".join(_lines(result)))
    sys.exit(FAILED if any(row.failure for row in result.rows) else 0)


def _lines(result: "SweepResult") -> list[str]:
    lines, metrics, varied = [], result.metrics, result.varied
    for row in result.rows:
        cpu = "-" if row.cpu_per_turn is None else f"{1000 * row.cpu_per_turn:.2f}"
        line = {"deals": f"{row.deals:,}", "score": f"{row.score:.1%}" if row.deals else "-"}
        line |= elo_range(row.elo, row.elo_low, row.elo_high) | {"CPU ms/turn": cpu}
        if any(each.forfeits for each in result.rows):
            line["forfeits"] = f"{row.forfeits:,}"
        for name in metrics:
            found = row.metrics.get(name)
            line[printable(f"mean {name}")] = f"{found.mean:,.5g}" if found else "-"
        lines.append({"settings": printable(row.label(varied))} | line)
    against = f"Elo is the lead over {listed(result.opponents)}, with its 95% interval."
    stopped = (f"{row.name} stopped early: {row.failure}" for row in result.rows if row.failure)
    spare = [heading for heading in reversed(lines[0]) if heading.startswith("mean ")]
    return [*table(lines, {"settings"}, spare), "", *paragraphs([against]), *stopped]
