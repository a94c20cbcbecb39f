"""Real games for benchmarks/luck.py. They are played in this process, which is far cheaper."""

import contextlib
import io
from collections.abc import Callable, Sequence
from pathlib import Path
from runpy import run_path
from typing import Any, NamedTuple

import grabuge_bots
from grabuge_bots import Bot, Request
from grabuge_bots.builtin import load_builtin
from grabuge_bots.kit.request import Memory
from grabuge_protocol import Game, Rules
from grabuge_protocol.wire.messages import pairs

_STARTERS = Path(grabuge_bots.__file__).with_name("starters")


class Played(NamedTuple):
    """A game."""

    rules: Rules
    seed: int
    script: str  # its moves
    score: float  # team 0's


class Starter(Bot):
    """The bot of `grabuge new python`, without its pipes."""

    def __init__(self) -> None:
        self._code = run_path(str(_STARTERS / "python/bot.py"))

    def choose(self, request: Request) -> str:
        self._code["options"].update(request.options)
        position = self._code["parse_position"](pairs(request.position))
        with contextlib.redirect_stdout(io.StringIO()):
            return str(self._code["choose"](None, position, request.legal, 0))


class Quitter(Bot):
    """`planner`, but it forfeits when it is three cards behind and its request is a poor one."""

    def __init__(self) -> None:
        self._planner = load_builtin("planner")
        self.options = self._planner.options

    def choose(self, request: Request) -> str | Sequence[str]:
        view, reply = request.view, self._planner.choose(request)
        behind = view.magazines[view.team].size - view.magazines[1 - view.team].size
        return () if behind >= 3 and reply[-1].startswith("d") else reply


_OTHERS: dict[str, Callable[[], Bot]] = {
    "starter": Starter,
    "search-starter": lambda: run_path(str(_STARTERS / "search/bot.py"))["Mine"](),
    "quitter": Quitter,
}


class Side:
    """A bot, named as in "planner Nodes=30 Threat=50"."""

    def __init__(self, text: str) -> None:
        name, *settings = text.split()
        self.bot = _OTHERS[name]() if name in _OTHERS else load_builtin(name)
        self.options: dict[str, Any] = {x.name: x.default for x in self.bot.options}
        self.options |= {x.split("=")[0]: int(x.split("=")[1]) for x in settings}


def play(teams: Sequence[Side], rules: Rules, seed: int) -> Played:
    """One game. A bot that gives no move forfeits."""
    game, moves = Game(rules, seed), list[str]()
    memories = [Memory(rules, seed + n, x.options, game.log) for n, x in enumerate(teams)]
    while not game.result:
        team = game.seat % 2
        request = Request(
            memories[team], game.view(), game.legal_moves(), "go time 99999 inc 0", ()
        )
        reply = teams[team].bot.choose(request)
        if not reply:
            game.forfeit("crash")
        for move in reply.split() if isinstance(reply, str) else reply:
            moves.append(move)
            if game.apply(move):
                break
    winner = game.result.winner
    return Played(rules, seed, " ".join(moves), 0.5 if winner is None else 1 - winner)


def play_deal(new: Side, old: Side, rules: Rules, seed: int) -> tuple[Played, Played]:
    """A deal's two games. `new` is team 0 in the first."""
    return play((new, old), rules, seed), play((old, new), rules, seed)
