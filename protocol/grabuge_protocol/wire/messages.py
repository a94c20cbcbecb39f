"""The referee's messages around a game, and the limits of the wire."""

from typing import NamedTuple

from grabuge_protocol.errors import GrabugeError
from grabuge_protocol.game.rules import Rules
from grabuge_protocol.game.state import Game, Result
from grabuge_protocol.text import quoted

VERSION = 1
HELLO = f"grabuge {VERSION}"
MAX_LINE = 65_536
MAX_OUTPUT = 1 << 20
MAX_SAY = 200
BOT_SEED_BITS = 31
FAULTS = ("illegal", "protocol", "timeout", "crash", "talk")


class NewGame(NamedTuple):
    """The `newgame` line as data."""

    rules: Rules
    seat: int
    dealer: int
    seed: int  # for the bot's own random choices


class GameOver(NamedTuple):
    """The `gameover` line as data."""

    result: str  # "win", "loss" or "draw", for the bot's team
    reason: str
    magazines: tuple[int, int]


def pairs(line: str) -> dict[str, str]:
    """The keys and values that follow a line's first word."""
    words = line.split()
    return dict(zip(words[1::2], words[2::2], strict=False))


def format_setoption(name: str, value: str) -> str:
    """The `setoption` line."""
    return f"setoption name {name} value {value}".rstrip()


def format_newgame(start: NewGame) -> str:
    """The `newgame` line."""
    rules = start.rules
    return (
        f"newgame players {rules.players} seat {start.seat} dealer {start.dealer}"
        f" decks {rules.decks} magazine {rules.magazine} discard {rules.discard}"
        f" limit {rules.turn_limit} talk {rules.talk} seed {start.seed}"
    )


def format_opening(game: Game, seat: int, seed: int) -> bytes:
    """`newgame` and `isready` for a seat."""
    return f"{format_newgame(NewGame(game.rules, seat, game.dealer, seed))}\nisready\n".encode()


def parse_rules(values: dict[str, str]) -> Rules:
    """The rules among a line's pairs. Raises KeyError or ValueError if they aren't there."""
    return Rules(
        int(values["players"]),
        int(values["magazine"]),
        values["discard"],
        int(values["limit"]),
        values["talk"],
    )


def parse_newgame(line: str) -> NewGame:
    """Read a `newgame` line."""
    values = pairs(line)
    try:
        return NewGame(parse_rules(values), *(int(values[k]) for k in ("seat", "dealer", "seed")))
    except (KeyError, ValueError):
        raise GrabugeError(f"can't read {quoted(line)}") from None


def game_over_for(result: Result, seat: int) -> GameOver:
    """A result from one seat's side."""
    outcome = "draw" if result.winner is None else "win" if result.winner == seat % 2 else "loss"
    return GameOver(outcome, result.reason, result.magazines)


def format_gameover(end: GameOver) -> str:
    """The `gameover` line."""
    even, odd = end.magazines
    return f"gameover result {end.result} reason {end.reason} magazines {even},{odd}"


def parse_gameover(line: str) -> GameOver:
    """Read a `gameover` line."""
    values = pairs(line)
    try:
        even, odd = map(int, values["magazines"].split(","))
        return GameOver(values["result"], values["reason"], (even, odd))
    except (KeyError, ValueError):
        raise GrabugeError(f"can't read {quoted(line)}") from None


def speakable(text: str) -> str:
    """The part of a `say` that is passed on: printable ASCII, in single-spaced words."""
    words = "".join(char for char in text if " " <= char <= "~" or char == "\t").split()
    return " ".join(words)[:MAX_SAY].rstrip()
