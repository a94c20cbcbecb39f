"""What a request costs: our referee beside the floor and the chess runners, pinned to one core.

    python -m benchmarks.referee [--baseline PATH] [--c-chess-cli PATH] [--fastchess PATH]

The floor is a bare Python write and read of a request to the same trivial C bot. Each runner is
timed as a whole, several times. A machine's speed drifts, so the runner is stopped twice a second
for a short timing of the floor, and its time is divided by the mean of those. With --baseline,
that release plays the same leagues, taking turns of half a second with ours.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from random import Random
from statistics import fmean, median
from typing import NamedTuple

import chess
import chess.engine
import click

from benchmarks.rig import (
    ARENA,
    baseline_option,
    build_trivial_bot,
    compile_c,
    copies,
    count_games,
    one_core,
    spread,
    timed_in_turns,
    write_league,
)
from grabuge_protocol import Game, Rules
from grabuge_protocol.wire.session import Session

CHESS_PLIES = 300  # about as many requests as a game of Grabuge has
FLOOR_TRIPS = 5000  # in one timing


class Cost(NamedTuple):
    """One timing of a runner."""

    wall: float  # seconds
    cpu: float  # seconds, of the runner without its bots
    requests: int
    games: int
    peak: float | None = None  # MiB, of its largest process


def typical_request(players: int) -> bytes:
    """The request of median size in games between trivial bots."""
    requests = []
    for seed in range(20):
        session = Session(Game(Rules(players), seed))
        while not session.game.result:
            requests.append(session.request(10_000))
            session.play(session.game.legal_moves()[:1])
    return sorted(requests, key=len)[len(requests) // 2]


class Floor:
    """Bare round trips, timed a few at a time."""

    def __init__(self, bot: subprocess.Popen[bytes], players: int) -> None:
        assert bot.stdin and bot.stdout
        self._pipes = bot.stdin.fileno(), bot.stdout.fileno()
        self._request = typical_request(players)
        self.samples: list[float] = []  # seconds for one round trip

    def sample(self) -> None:
        """Add a timing. The first trips only refill the processor's caches, and don't count."""
        self._time(FLOOR_TRIPS // 10)
        self.samples.append(self._time(FLOOR_TRIPS))

    def _time(self, count: int) -> float:
        (to_bot, from_bot), request = self._pipes, self._request
        start = time.perf_counter()
        for _ in range(count):
            os.write(to_bot, request)
            os.read(from_bot, 4096)
        return (time.perf_counter() - start) / count


Runner = Callable[[Floor], list[Cost]]  # its own cost, and then any baseline's


def league(
    arenas: list[str],
    folder: Path,
    bots: list[dict[str, object]],
    players: int,
    deals: int,
    floor: Floor,
) -> list[Cost]:
    """All of `grabuge-arena run`: start-up, dealing, records, storing, rating and the report."""
    files = [
        write_league(folder, bots, players=players, deals=deals, concurrency=1) for _ in arenas
    ]
    commands = [[arena, "run", file] for arena, file in zip(arenas, files, strict=True)]
    costs = []
    for file, timing in zip(files, timed_in_turns(commands, floor.sample), strict=True):
        games, requests = count_games(file)
        costs.append(Cost(timing.wall, timing.cpu, requests, games, timing.peak))
    return costs


def long_chess_game() -> list[chess.Move]:
    """A random game that no runner can cut short, and that ends in mate after CHESS_PLIES or so."""
    rng = Random(1)
    while True:
        board = chess.Board()
        while not board.is_game_over(claim_draw=True):
            board.push(rng.choice(list(board.legal_moves)))
        if board.is_checkmate() and abs(board.ply() - CHESS_PLIES) < 30:
            return board.move_stack


def python_chess(engine: Path, games: int, floor: Floor) -> list[Cost]:
    """The library's own engine interface, with the check for a game's end that a runner needs."""
    moves, wall, cpu = 0, 0.0, 0.0
    with chess.engine.SimpleEngine.popen_uci(str(engine)) as player:
        for _ in range(games):
            floor.sample()
            wall, cpu = wall - time.perf_counter(), cpu - time.process_time()
            board = chess.Board()
            while not board.is_game_over():
                move = player.play(board, chess.engine.Limit(white_clock=10, black_clock=10)).move
                assert move is not None
                board.push(move)
                moves += 1
            wall, cpu = wall + time.perf_counter(), cpu + time.process_time()
    return [Cost(wall, cpu, moves, games)]


def chess_runner(
    command: list[object], engine: Path, games: int, plies: int, floor: Floor
) -> list[Cost]:
    """fastchess or c-chess-cli, which take the same flags for the engines."""
    sides = [word for name in "ab" for word in ("-engine", f"cmd={engine}", f"name={name}")]
    words = [*command, *sides, "-each", "tc=10+0.1", "-concurrency", 1]
    (timing,) = timed_in_turns([words], floor.sample)
    if sum("mate" in line for line in timing.output.splitlines()) < games:
        sys.exit(f"{command[0]} didn't play every game to its mate:\n{timing.output[-2000:]}")
    return [Cost(timing.wall, timing.own_cpu, games * plies, games)]


def report(name: str, runner: Runner, bot: Path, players: int, rounds: int) -> None:
    """Time a runner beside the floor, and print its row, and those for any baseline."""
    floors, timings = [], []
    for _ in range(rounds):
        with subprocess.Popen([bot], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
            floor = Floor(process, players)
            floor.sample()
            timings.append(runner(floor))
        floors.append(fmean(floor.samples))
    ours, *baselines = zip(*timings, strict=True)
    print_row(name, ours, floors)
    for theirs in baselines:
        print_row("  the baseline", theirs, floors)
        pairs = zip(ours, theirs, strict=True)
        ratios = [a.wall / a.requests / (b.wall / b.requests) for a, b in pairs]
        print(f"{'  ours, times the baseline':<30}{spread(ratios):>22}", flush=True)


def print_row(name: str, costs: Sequence[Cost], floors: list[float]) -> None:
    """The medians of a runner's timings."""
    ratios = [cost.wall / cost.requests / each for cost, each in zip(costs, floors, strict=True)]
    wall = median(1e6 * cost.wall / cost.requests for cost in costs)
    cpu = median(1e6 * cost.cpu / cost.requests for cost in costs)
    peak = "" if costs[0].peak is None else f"{costs[0].peak:.0f}"
    print(
        f"{name:<30}{spread(ratios):>22}"
        f"{1e6 * median(floors):>8.1f}{wall:>8.1f}{cpu:>8.1f}"
        f"{median(cost.games / cost.wall for cost in costs):>9.1f}{peak:>6}",
        flush=True,
    )


@click.command()
@baseline_option
@click.option("--c-chess-cli", type=click.Path(exists=True, resolve_path=True))
@click.option("--fastchess", type=click.Path(exists=True, resolve_path=True))
@click.option("--games", default=3000, show_default=True, help="In each timing of a fast runner.")
@click.option("--rounds", default=2, show_default=True, help="Timings of each runner.")
@click.option("--only", default="", help="Run only the rows whose names hold this text.")
def main(
    baseline: str | None,
    c_chess_cli: str | None,
    fastchess: str | None,
    games: int,
    rounds: int,
    only: str,
) -> None:
    """Print each runner's wall time for a request, as a multiple of the floor's."""
    with tempfile.TemporaryDirectory() as scratch, one_core():
        folder = Path(scratch)
        os.chdir(folder)  # fastchess saves its state where it runs.
        bot, engine = build_trivial_bot(folder), compile_c("trivial_uci.c", folder)
        game = long_chess_game()
        os.environ["TRIVIAL_UCI_GAME"] = str(folder / "game.txt")
        (folder / "game.txt").write_text(" ".join(move.uci() for move in game))
        randoms: list[dict[str, object]] = [{"name": name, "builtin": "random"} for name in "ab"]

        rows: dict[str, tuple[int, Runner]] = {}
        arenas = [ARENA, baseline] if baseline else [ARENA]
        for players in (2, 4, 6, 8):
            runner = partial(league, arenas, folder, copies([bot]), players, games // 2)
            rows[f"grabuge, {players} players"] = players, runner
        rows["grabuge, two random bots"] = (
            2,
            partial(league, [ARENA], folder, randoms, 2, max(1, games // 40)),
        )
        if c_chess_cli:
            command = [c_chess_cli, "-games", games]
            rows["c-chess-cli"] = 4, partial(chess_runner, command, engine, games, len(game))
        if fastchess:
            command = [fastchess, "-rounds", games // 16, "-games", 2]
            played = games // 16 * 2
            rows["fastchess"] = 4, partial(chess_runner, command, engine, played, len(game))
        rows["python-chess"] = 4, partial(python_chess, engine, max(1, games // 200))

        print("Microseconds for a request, and the peak memory of the largest process in MiB")
        print(f"{'':<30}{'x floor':>7}{'':<15}   floor    wall     CPU  games/s  peak")
        for name, (players, row) in rows.items():
            if only in name:
                report(name, row, bot, players, rounds)


if __name__ == "__main__":
    main()
