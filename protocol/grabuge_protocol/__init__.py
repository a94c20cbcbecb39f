"""What a referee and a bot agree on: the rules and the wire. No I/O and no clock."""

from typing import TYPE_CHECKING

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
    "read_record",
]

if TYPE_CHECKING:
    from grabuge_protocol.record.reader import read_record
else:

    def __getattr__(name: str) -> object:
        """Load the record reader on demand: every start of a Python bot imports this package."""
        if name != "read_record":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from grabuge_protocol.record.reader import read_record

        return read_record
