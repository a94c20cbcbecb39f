"""How often `plays_like` names an honest bot, and how often it finds a copy.

The honest bots are made as a class's would be: from the Python starter with other rules for
playing and discarding, from the C starter that searches with other weights in its judge, and from
`planner` with other weights. No two have the same rules.
"""

import random
import re
import sys
import tempfile
from collections import defaultdict
from importlib.resources import files
from itertools import combinations, product
from pathlib import Path
from statistics import median
from typing import Any

import click

from grabuge_arena import League
from grabuge_arena.modes.grade.likeness import (
    LIKE_A_BUILTIN,
    LIKE_A_CLASSMATE,
    SAMPLE_DEALS,
    Likeness,
    Turns,
    compare,
    turns_of,
)
from grabuge_arena.modes.grade.mode import Grading
from grabuge_arena.run.run import Run
from grabuge_bots.builtin import BUILTINS
from grabuge_bots.kit.judges import PLANNER_WEIGHTS
from grabuge_bots.starters import write_starter
from grabuge_protocol import read_record

# Which play to make, which card to discard, and the cost of a pile for it.
PLAYS = ("plays[0]", "plays[-1]", "max(plays, key=lambda move: move[0] == 't')")
CARDS = ("hand[-1]", "hand[0]", "max(hand, key=hand.count)")
COSTS = (
    "len(pile)",
    "abs(pile[-1] - card) if pile else 3",
    "(pile[-1] - card) % 13 if pile else 2",
    "len(pile) - 9 * (pile[-1:] in ([card], [card + 1]))",
)
CHOOSE = """
def choose(game, position, legal, time_ms):
    hand, plays = position.hand, [move for move in legal if move[0] in "mht"]
    if plays or not hand:
        return "m" if "m" in plays else {play} if plays else legal[0]
    card = {card}
    costs = [{cost} for pile in position.tables[position.seat]]
    return f"d{{RANKS[card]}}{{PILES[costs.index(min(costs))]}}"

main()
"""
# `master` behind a disguise: other letters for its piles, or a random move now and then.
DISGUISE = """
from grabuge_bots import Bot, serve
from grabuge_bots.builtin import load_builtin

class Copy(type(load_builtin("master"))):
    def choose(self, request):
        if request.rng.random() < {noise}:
            return request.rng.choice(request.legal)
        moves = super().choose(request)
        if {swap} and not any(request.view.tables[request.view.seat]):
            letters = str.maketrans("abcd", "dcba")
            return [x[:2] + x[2].translate(letters) if x[0] == "d" else x for x in moves]
        return moves

serve(Copy())
"""


def _bots(folder: Path, count: int) -> list[dict[str, Any]]:
    rng = random.Random(1)
    starter = (files("grabuge_bots.starters") / "python" / "bot.py").read_text()
    starter = starter.partition('if __name__ == "__main__"')[0]
    rules = rng.sample(list(product(PLAYS, CARDS, COSTS))[1:], count)  # The first is the starter's.
    sources = {
        f"rules {n}": starter + CHOOSE.format(play=play, card=card, cost=cost)
        for n, (play, card, cost) in enumerate(rules)
    }
    sources["master, other letters"] = DISGUISE.format(noise=0, swap=True)
    sources["master, 5% random"] = DISGUISE.format(noise=0.05, swap=False)
    bots: list[dict[str, Any]] = []
    for number, (name, source) in enumerate(sources.items()):
        (folder / str(number)).mkdir()
        (folder / str(number) / "bot.py").write_text(source)
        bots.append({"name": name, "cwd": str(number), "command": [sys.executable, "bot.py"]})
    for n in range(count // 2):  # fewer, since each must be built
        write_starter("c", folder / f"judge{n}", search=True)
        path = folder / f"judge{n}" / "bot.c"
        head, judge, rest = re.split(r"(?s)(static double worth.*?\n}\n)", path.read_text())
        judge = re.sub(r"\d\.\d+", lambda x: f"{float(x[0]) * rng.uniform(0, 2):.3f}", judge)
        path.write_text(head + judge + rest)
        bots.append({"name": f"judge {n}", "cwd": f"judge{n}"})
    for n in range(count):
        weights = {x.name: rng.randint(0, 2 * int(x.default)) for x in PLANNER_WEIGHTS}
        bots.append({"name": f"weights {n}", "builtin": "planner", "options": weights})
    for nodes in (50, 1000):
        options = {"Nodes": nodes}
        bots.append({"name": f"master, {nodes} nodes", "builtin": "master", "options": options})
    return [*bots, *({"name": name, "builtin": name} for name in BUILTINS)]


def _play(players: int, count: int) -> dict[str, list[Turns]]:
    with tempfile.TemporaryDirectory() as folder:
        bots = _bots(Path(folder), count)
        keys = {"players": players, "cards": "shared", "seed": 1, "concurrency": 1}
        opponent = {"name": "opponent", "builtin": "book"}
        league = League.from_dict({"bots": [*bots, opponent], **keys}, folder)
        mode = Grading([bot["name"] for bot in bots], [], ["opponent"], players, SAMPLE_DEALS)
        with Run(league, mode) as run:
            list(run.play())
            return {
                name: [turns_of(read_record(mode.store.games.record(x) or b""), name) for x in ids]
                for name, ids in mode.samples.items()
            }


@click.command(help=__doc__)
@click.option("--players", default=4, show_default=True)
@click.option("--count", default=20, show_default=True, help="Honest bots of each kind.")
def main(players: int, count: int) -> None:
    """Print a row for each kind of pair."""
    games = _play(players, count)
    rows: defaultdict[str, list[Likeness]] = defaultdict(list)
    for one, other in combinations(games, 2):
        kinds = ["built-in" if x in BUILTINS else x.rstrip(" 0123456789") for x in (one, other)]
        if one.startswith("master,") or other.startswith("master,"):
            if other == "master":
                rows[f"{one} v master"].append(compare(games[one], other, games[other]))
        elif kinds != ["weights", "built-in"] or other == "planner":
            rows[" v ".join(kinds)].append(compare(games[one], other, games[other]))
    print("| pairs | named | median share | greatest share |\n| --- | --- | --- | --- |")
    for kind, found in rows.items():
        shares = [x.same / x.positions for x in found]
        least = LIKE_A_BUILTIN if found[0].name in BUILTINS else LIKE_A_CLASSMATE
        named = f"{sum(x.reaches(least) for x in found)} of {len(found)}"
        print(f"| {kind} | {named} | {median(shares):.0%} | {max(shares):.0%} |")


if __name__ == "__main__":
    main()
