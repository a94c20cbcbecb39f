"""The CPU time of `analyse`, of `export --decisions`, and of marking moments in a report.

Run `python -m benchmarks.analysis`.
"""

import json
import tempfile
import time
from pathlib import Path
from statistics import median

import click

from benchmarks.rig import ARENA, count_games, timed, write_league
from grabuge_arena import Results
from grabuge_arena.analysis.review import review_game
from grabuge_arena.web.choice import choose_games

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
        f" export {requests / median(each.cpu for each in exports):,.0f} decisions a second;"
        f" a report's moments {median(marking_seconds(league) for _ in range(ROUNDS)):.2f} s"
    )


def marking_seconds(league: Path) -> float:
    """The time to review the games that the league's report can replay."""
    results = Results.open(league)
    ranks = {name: rank for rank, name in enumerate(BOTS)}
    records = list(map(results.record, choose_games(results, ranks).replays))
    start = time.process_time()
    for record in records:
        review_game(record)
    return time.process_time() - start


if __name__ == "__main__":
    main()
