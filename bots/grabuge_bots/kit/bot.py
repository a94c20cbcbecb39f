"""The base class of a bot."""

from collections.abc import Callable, Mapping, Sequence

from grabuge_bots.kit.request import Request
from grabuge_protocol import GrabugeError, Option
from grabuge_protocol.wire.messages import GameOver, NewGame
from grabuge_protocol.wire.options import OptionValue

Choose = Callable[[Request], str | Sequence[str]]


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

    def _load_options(self, options: Mapping[str, OptionValue]) -> None:
        """Called before `new_game`, so that a built-in reads its weights off the clock."""


def as_bot(player: Bot | type[Bot] | Choose) -> Bot:
    """The bot itself, a new bot of a class, or a bot whose `choose` is a plain function."""
    if isinstance(player, Bot):
        return player
    if isinstance(player, type):
        if issubclass(player, Bot):
            return player()
    elif callable(player):
        bot = Bot()
        bot.choose = player  # type: ignore[method-assign, assignment]
        return bot
    raise GrabugeError(f"a bot is a subclass of Bot or a function of a request, not {player!r}")


def reply_text(moves: Sequence[str]) -> str:
    """Several moves from `choose`, as `bestmove` spells them."""
    try:
        return " ".join(moves)
    except TypeError as error:
        raise TypeError(
            f'choose must return a move such as "h7", or a list of moves, not {moves!r}'
        ) from error
