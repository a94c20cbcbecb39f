"""The base class of a bot."""

from collections.abc import Sequence

from grabuge_bots.kit.request import Request
from grabuge_protocol import Option
from grabuge_protocol.wire.messages import GameOver, NewGame


class Bot:
    """Override `choose`. One object plays one seat at a time, for many games in a row."""

    name: str = ""
    author: str = ""
    options: Sequence[Option] = ()

    def new_game(self, start: NewGame) -> None:
        """Called before each game, off the game clock: the place for slow set-up."""

    def choose(self, request: Request) -> str | Sequence[str]:
        """Return one move, or several to be made in order."""
        raise NotImplementedError(f"{type(self).__name__} must define choose(self, request)")

    def game_over(self, end: GameOver) -> None:
        """Called after each game."""
