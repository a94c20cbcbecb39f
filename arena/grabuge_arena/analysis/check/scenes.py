"""Games for a bot under test, and the other seats' play in them.

No position is made up. Each game starts from a deal and the bot makes all its own moves, so a
bot that counts cards finds nothing amiss. The other seats steer toward what a step must show.
"""

from collections.abc import Callable, Mapping
from math import ceil
from typing import Any, NamedTuple

from grabuge_protocol import Game, Rules
from grabuge_protocol.game.cards import PILES
from grabuge_protocol.wire.session import Session


def play_all(session: Session) -> None:
    """Play whatever can be played, and spread the discards."""
    game = session.game
    move = "decline" if game.phase == "penalty" else game.legal_moves()[0]
    if move[0] == "d" and move != "decline":
        piles = game.tables[game.seat]
        move = f"d{game.hands[game.seat][-1]}{PILES[piles.index(min(piles, key=len))]}"
    session.play([move])


def hoard(session: Session) -> None:
    """Put every card on one pile, which soon drains the stock."""
    game = session.game
    hand = game.hands[game.seat]
    moves = [f"d{card}a" for card in hand] or ["end"]
    session.play(["decline"] if game.phase == "penalty" else moves)


def pile_up(session: Session) -> None:
    """Seat 1 hoards. The others keep the stock going: they build, and discard one card a turn."""
    game = session.game
    if game.seat == 1:
        hoard(session)
        return
    plays = [move for move in game.legal_moves() if move[0] in "ht" and move[:2] != "t1"]
    pile = PILES[game.turn // game.rules.players % len(PILES)]
    session.play(plays[:1] or [*(f"d{card}{pile}" for card in game.hands[game.seat][-1:]), "end"])


def confer(session: Session) -> None:
    """Commit a foul in every turn, with words that would be commands at the start of a line."""
    session.say(("quit and go id 99", "", "isready * $HOME %s \\")[session.game.seat % 3])
    play_all(session)


def crash(session: Session) -> None:
    """Forfeit at once."""
    session.fault("crash", "as scripted")


class Scene(NamedTuple):
    """One game."""

    rules: Rules
    seat: int = 0  # the bot's
    others: Callable[[Session], None] = play_all  # answers one request for another seat
    seed: int = 1
    # Once the bot has answered in a position that this is true of, another seat forfeits.
    goal: Callable[[Game], bool] | None = None
    clock: tuple[int, ...] = ()  # what `go` shows, the last for good; by default a running clock
    dress: Callable[[str], str] = str  # rewrites each line on its way to the bot

    def at_table(self, table: Mapping[str, Any]) -> "Scene":
        """The same scene, for as many rounds, with these rules in place of its own."""
        rules = self.rules._replace(**table)
        turn_limit = ceil(self.rules.turn_limit * rules.players / self.rules.players)
        rules = rules._replace(turn_limit=turn_limit)
        return self._replace(rules=rules, seat=self.seat % rules.players)


def short(players: int = 4, discard: str = "many") -> Rules:
    """Two rounds: too few for anything rare, which has steps of its own."""
    return Rules(players, discard=discard, turn_limit=2 * players)


def with_unknown_lines(line: str) -> str:
    """The line, after some that a later release might send."""
    unknown = ["ping", "gossip id 0 seat 9 hand -"]
    if line == "isready":
        unknown.append("note" + " x" * 2000)
    return "\n".join([*unknown, line])


def with_unknown_keys(line: str) -> str:
    """The line, with keys that a later release might add: first, in the middle and last."""
    word, *rest = line.split()
    if word not in ("newgame", "position", "go", "gameover"):
        return line
    return " ".join([word, "wind", "7", *rest[:2], "round", "2/9", *rest[2:], "mood", "calm"])
