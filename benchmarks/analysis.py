"""The CPU time of `analyse` and of `export --decisions`.

Run `python -m benchmarks.analysis`.
"""

import json
import tempfile
from pathlib import Path
from statistics import median

import click

from benchmarks.rig import ARENA, count_games, timed, write_league

BOTS = ["random", "greedy", "book", "planner"]
ROUNDS = 3


@click.command()
@click.option("--deals", default=10, help="For each of the six matches.")
def main(deals: int) -> None:
    """Play a league of four built-ins at each table size, and time what reads it."""
    with tempfile.TemporaryDirectory() as folder:
        for players in (2, 4, 8):
            league = write_league(Path(folder), BOTS, players=players, deals=deals, time="600")
            timed([ARENA, "run", league])
            print(f"{players} players: {measure(league)}", flush=True)


def measure(league: Path) -> str:
    """The commands are timed whole, with their start-up and their worker processes."""
    games, requests = count_games(league)
    analyses = [timed([ARENA, "analyse", league, "--json"]) for _ in range(ROUNDS)]
    exports = [timed([ARENA, "export", league, "--decisions"]) for _ in range(ROUNDS)]
    bots = json.loads(analyses[0].output.splitlines()[-1])["bots"]  # after any progress
    undecided, turns = (sum(bot[key] for bot in bots) for key in ("turns_undecided", "turns"))
    return (
        f"analyse {1000 * median(each.cpu for each in analyses) / games:.1f} ms a game,"
        f" {undecided} of {turns:,} turns undecided;"
        f" export {requests / median(each.cpu for each in exports):,.0f} decisions a second"
    )


if __name__ == "__main__":
    main()
