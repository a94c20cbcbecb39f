"""What a referee and a bot agree on: the rules and the wire. No I/O and no clock."""

from grabuge_protocol.errors import GrabugeError, IllegalMoveError
from grabuge_protocol.game.cards import RANKS
from grabuge_protocol.game.rules import Rules
from grabuge_protocol.game.state import Game, Result
from grabuge_protocol.game.view import Magazine, View
from grabuge_protocol.wire.options import Option
from grabuge_protocol.wire.position import parse_position

__all__ = [
    "RANKS",
    "Game",
    "GrabugeError",
    "IllegalMoveError",
    "Magazine",
    "Option",
    "Result",
    "Rules",
    "View",
    "parse_position",
]
