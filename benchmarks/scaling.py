"""Start-up, more workers, larger leagues, the coordinator's share, and the rules in one process.

    python -m benchmarks.scaling [--baseline PATH] [PART ...]

Every ratio is of two things measured in this run.
"""

import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from subprocess import PIPE, Popen

import click

from benchmarks.rig import (
    ARENA,
    Timing,
    baseline_option,
    build_trivial_bot,
    copies,
    side_by_side,
    timed,
    write_league,
)
from grabuge_bots.builtin import BUILTINS
from grabuge_protocol import Game, Rules

PROGRAMS = Path(sys.executable).parent


def against_bare_python(measure: Callable[[], float], rounds: int = 30) -> str:
    """A time, and its median ratio to `python -c pass` run just before it."""
    pairs = [(timed([sys.executable, "-c", "pass"]).wall, measure()) for _ in range(rounds)]
    ratio = median(ours / bare for bare, ours in pairs)
    return f"{1000 * median(ours for _, ours in pairs):.0f} ms, {ratio:.1f} times python -c pass"


def handshake(name: str) -> float:
    """Seconds from a built-in's launch to its `grabugeok`."""
    start = time.perf_counter()
    with Popen([PROGRAMS / "grabuge-bot", name], stdin=PIPE, stdout=PIPE, bufsize=0) as bot:
        assert bot.stdin and bot.stdout
        bot.stdin.write(b"grabuge 1\n")
        answer = b""
        while b"grabugeok" not in answer:
            answer += bot.stdout.read(4096)
        return time.perf_counter() - start


def start_up(folder: Path) -> None:
    """The built-ins' handshakes, a whole game, and the shortest league."""
    for name in BUILTINS:
        print(f"{name}'s handshake: {against_bare_python(lambda: handshake(name))}")  # noqa: B023
    game = [PROGRAMS / "grabuge", "game", "greedy", "greedy"]
    print(f"grabuge game greedy greedy: {against_bare_python(lambda: timed(game).wall)}")
    bots = copies([build_trivial_bot(folder)])
    print(
        f"a league of one deal: {against_bare_python(lambda: run(folder, bots, deals=1).wall, 5)}"
    )


def run(folder: Path, bots: list[dict[str, object]], **settings: object) -> Timing:
    """Play a new league."""
    return timed([ARENA, "run", write_league(folder, bots, **settings)])


def workers(folder: Path) -> None:
    """Two workers against one, with bots that think for a millisecond."""
    bots = copies([build_trivial_bot(folder), 1000])
    one, two = (partial(run, folder, bots, deals=40, concurrency=count) for count in (1, 2))
    side_by_side({"one": one, "two workers": two}, [("two workers", "one")], rounds=4)


def affinity(folder: Path, baseline: str | None = None, deals: int = 2000, rounds: int = 4) -> None:
    """Two workers with trivial bots: with --affinity, without it, and the baseline as it comes."""
    bots = copies([build_trivial_bot(folder)])

    def play(arena: str, *flags: str) -> Timing:
        return timed([arena, "run", write_league(folder, bots, deals=deals, concurrency=2), *flags])

    sides = {"affinity": partial(play, ARENA, "--affinity")}
    pairs = [("affinity", "no affinity")]
    if baseline:  # Timed between the two that are set against it.
        sides["the baseline"] = partial(play, baseline)
        pairs += [("affinity", "the baseline"), ("no affinity", "the baseline")]
    side_by_side(sides | {"no affinity": partial(play, ARENA)}, pairs, rounds)


def growth(folder: Path) -> None:
    """The time for a game with ten times the deals, and with ten times the matches."""
    bot = build_trivial_bot(folder)
    before = run(folder, copies([bot]), deals=500).wall
    deals = run(folder, copies([bot]), deals=5000)
    matches = run(folder, copies([bot], 5), deals=500).wall
    small = (before + run(folder, copies([bot]), deals=500).wall) / 2
    print(f"a game among 10,000 against one among 1,000: {deals.wall / 10 / small:.2f} times")
    print(f"the same with ten times the matches instead: {matches / 10 / small:.2f} times")
    print(f"CPU for a game: coordinator {100 * deals.own_cpu:.0f} us,", end=" ")
    print(f"worker {100 * (deals.cpu - deals.own_cpu):.0f} us; wall {100 * deals.wall:.0f} us")


def large(folder: Path) -> None:
    """Reading 100,000 stored games. This part takes several minutes."""
    league = write_league(folder, copies([build_trivial_bot(folder)], 5), deals=5000)
    played = timed([ARENA, "run", league]).wall
    rated = timed([ARENA, "standings", league])
    results = league.with_suffix(".results")
    print(f"100,000 games: played in {played:.0f} s; standings take 1/{played / rated.wall:.0f}")
    for name in ("report.html", "results.sqlite"):
        print(f"  {name}: {(results / name).stat().st_size / 1e6:.1f} MB")


def in_process(_: Path) -> None:
    """The rules alone: list the legal moves and make the first, and copy a state."""
    moves, start = 0, time.perf_counter()
    for seed in range(1000):
        game = Game(Rules(), seed)
        while not game.result:
            game.apply(game.legal_moves()[0])
            moves += 1
    print(f"in one process: {moves / (time.perf_counter() - start):,.0f} moves a second,", end=" ")
    start = time.perf_counter()
    for _copy in range(500_000):
        game.copy()
    print(f"{500_000 / (time.perf_counter() - start):,.0f} copies a second")


PARTS: dict[str, Callable[[Path], None]] = {
    "start-up": start_up,
    "workers": workers,
    "affinity": affinity,
    "growth": growth,
    "in-process": in_process,
    "large": large,
}


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@baseline_option
def main(parts: tuple[str, ...], baseline: str | None) -> None:
    """Run the named parts, or all of them. Only `affinity` uses the baseline."""
    measures = PARTS | {"affinity": partial(affinity, baseline=baseline)}
    for part in parts or PARTS:
        with tempfile.TemporaryDirectory() as folder:
            measures[part](Path(folder))


if __name__ == "__main__":
    main()
