"""A site's size, and the CPU time of publishing it first and after 100 more games.

The league's records are a few dozen real ones, used again and again under other names and ids.
Each is still drawn and written on its own. Run `python -m benchmarks.publishing`.
"""

import random
import tempfile
import zlib
from collections.abc import Iterator, Sequence
from itertools import combinations, cycle, islice
from pathlib import Path

import click

from benchmarks.rig import ARENA, timed, write_league
from grabuge_arena import League, Results
from grabuge_arena.events import FinishedGame
from grabuge_arena.referee.summary import summarise
from grabuge_arena.schedule import LEGS, BotVersion, GameId, Match, make_matches, seating
from grabuge_arena.store import write_store
from grabuge_arena.store.catalog import RunBot
from grabuge_arena.store.folder import ResultsFolder
from grabuge_protocol.record.model import Record
from grabuge_protocol.record.writer import format_record

BOTS = 30
ADDED = 100


@click.command()
@click.option("--games", default=10_000, help="In the first publishing.")
@click.option("--private", is_flag=True, help="Write the packs too.")
@click.option("--keep", type=click.Path(path_type=Path), help="Work in this folder, and leave it.")
def main(games: int, private: bool, keep: Path | None) -> None:
    """Publish a league of 30 bots at four seats, under the default rules."""
    with tempfile.TemporaryDirectory() as temporary:
        folder = keep or Path(temporary)
        folder.mkdir(exist_ok=True)
        sample = write_league(folder, ["greedy", "book", "planner"], deals=6, time="600")
        timed([ARENA, "run", sample])
        names = [f"student-{number:02}" for number in range(BOTS)]
        league = write_league(folder, [{"name": x, "builtin": "book"} for x in names], deals=12)
        site, packs = folder / "site", folder / "packs"
        command = [ARENA, "publish", league, site, *["--private", packs] * private]
        runs = stored_runs(Results.open(sample), League.load(league), [games, ADDED])
        first, more = (timed(command) for _ in runs)
        idle = timed(command)
        print(
            f"CPU time: {games:,} games {first.cpu:.1f} s, {ADDED} more {more.cpu:.1f} s"
            f" ({more.cpu / first.cpu:.1%}), nothing new {idle.cpu:.1f} s"
        )
        opening = ["index.html", "ladder.js", "lists/latest.js", "stamp.js"]
        print(f"first page, with all that it loads: {size([site / x for x in opening])}")
        for path in [site, packs] if private else [site]:
            print(f"{path.name}: {size(list(path.rglob('*')))}")


def size(paths: Sequence[Path]) -> str:
    """In bytes, and in the disk's whole blocks."""
    stats = [path.stat() for path in paths]
    data, disk = sum(x.st_size for x in stats), 512 * sum(x.st_blocks for x in stats)
    return f"{data / 1e6:.2f} MB, or {disk / 1e6:.2f} MB on the disk"


def stored_runs(sample: Results, league: League, sizes: Sequence[int]) -> Iterator[None]:
    """Add a run with each number of games to the league's store, and yield after each."""
    names = [bot.name for bot in league.bots]
    sides = [((a, a), (b, b)) for a, b in combinations(names, 2)]
    random.Random(1).shuffle(sides)
    versions = {name: BotVersion(name, 1) for name in names}
    matches = make_matches(sample.stored.seed, sample.stored.play, sides, versions)
    games = renamed([sample.record(game.id) for game in sample.games()], matches)
    folder = ResultsFolder.of(league, None)
    folder.path.mkdir()
    assert sample.run
    facts = {**sample.run.league, "deals": league.deals}
    bots, histories = (
        dict.fromkeys(names, RunBot(1)),
        dict.fromkeys(names, sample.histories["book"]),
    )
    for count in sizes:
        with write_store(folder.database) as store:
            run = store.catalog.start_run(sample.stored, facts, bots, histories, sides)
            store.games.add(islice(games, count), run, dict.fromkeys(names, 1))
        yield


def renamed(records: Sequence[Record], matches: Sequence[Match]) -> Iterator[FinishedGame]:
    """Deal after deal of these matches, each with the two records of a real deal."""
    real = cycle(records)
    for index, match in enumerate(cycle(matches)):
        for leg in LEGS:
            record, game = next(real), GameId(match.key, index // len(matches) + 1, leg)
            names = seating(match.sides, game.number, leg)
            seats = tuple(x._replace(name=y) for x, y in zip(record.seats, names, strict=True))
            record = record._replace(id=str(game), deal=game.deal, seats=seats)
            text = zlib.compress(format_record(record).encode(), 1)
            yield FinishedGame(game, summarise(record), text, "", None)


if __name__ == "__main__":
    main()
