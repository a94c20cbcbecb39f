"""Asking a person for their moves."""

import contextlib
import io
import sys
from collections.abc import Sequence

from grabuge_bots import Request
from grabuge_bots.core.review import lacks_route
from grabuge_bots.kit.judges import own_search, player_for
from grabuge_cli.draw.colour import say, show
from grabuge_cli.draw.table import draw_table, hands_seen
from grabuge_cli.person.commentary import in_words
from grabuge_cli.person.texts import HELP, rules_text
from grabuge_cli.person.typed import parse_moves
from grabuge_protocol import Game, GrabugeError, IllegalMoveError, View
from grabuge_protocol.wire.position import format_position

ADVISER = "planner"
_ADVISERS_NODES = 200
_ADVISERS_CLOCK = 10_000  # milliseconds


class Prompt:
    """It reads nothing but the seat's requests, so it can't give a hidden card away."""

    def __init__(self, names: Sequence[str]) -> None:
        self._names = names
        self._leaving = False  # Moves made before `quit` are sent first, to be in the record.
        if isinstance(sys.stdin, io.TextIOWrapper):
            sys.stdin.reconfigure(errors="replace")
        if sys.stdin and sys.stdin.isatty():
            with contextlib.suppress(ImportError):
                import readline  # noqa: F401  It gives `input` line editing and a history.

    def decide(self, request: Request) -> list[str]:
        """Legal moves, or none if the person leaves.

        Moves are held back until one shows a new card or ends the turn, so that the person can
        take them back: the referee and the bots never learn of those.
        """
        if self._leaving:
            return []
        if request.legal == ["end"]:
            say("You have no card to move, so you pass.")
            return ["end"]
        start = request.sample()
        held: list[str] = []
        hint: list[str] = []
        self._draw(start)
        while (line := _read()) is not None:
            command, game = line.strip().lower(), _after(start, held)
            offered, hint = hint, []
            if command in ("quit", "exit"):
                break
            if command in ("help", "?", "h"):
                show(HELP)
            elif command == "rules":
                show(rules_text(game.rules))
            elif command == "hint":
                hint = _hint(game)
            elif command in ("undo", "u") and not held:
                say("Nothing to take back: a move that shows a new card or ends a turn is final.")
            elif command in ("undo", "u"):
                say(f"You take back {held.pop()}.")
                self._draw(_after(start, held))
            elif command == "table" or not (command or offered):
                self._draw(game)
            else:
                try:
                    moves, final = _playable(parse_moves(line) if command else offered, game)
                except GrabugeError as error:
                    say(f"{error}.")
                    continue
                held += moves
                if final:
                    return held
                self._draw(_after(start, held))
        self._leaving = True
        return held

    def _draw(self, game: Game) -> None:
        view = game.view()
        show(f"\n{draw_table(view, self._names, hands_seen(view), view.seat)}\n")
        say(f"Your hand: {' '.join(view.hand) or 'empty'}. {_choices(view, game.legal_moves())}")


def _read() -> str | None:
    try:
        return input("> ") if sys.stdin else None
    except EOFError:
        show()
        return None


def _choices(view: View, legal: list[str]) -> str:
    if view.phase == "penalty":
        return f"That was a foul! Put a card on their magazine ({' '.join(legal[:-1])}) or decline."
    if view.phase == "discard":
        return f"Discard more, as in {legal[0]}, or end."
    plays = " ".join(move for move in legal if move[0] in "mht")
    finish = f"discard, as in d{view.hand[-1]}a" if view.hand else "end"
    return f"Play {plays}, or {finish}." if plays else f"Nothing plays, so {finish}."


def _after(start: Game, moves: list[str]) -> Game:
    game = start.copy()
    for move in moves:
        game.apply(move)
    return game


def _playable(moves: list[str], start: Game) -> tuple[list[str], bool]:
    """The moves up to one that shows a card or ends the turn, and whether there is such a move.

    Raises GrabugeError, saying why, if one is illegal.
    """
    game = start.copy()
    for made, move in enumerate(moves, 1):
        try:
            stop = game.apply(move)
        except IllegalMoveError as error:
            if made == 1:
                raise
            before = " ".join(moves[: made - 1])
            raise GrabugeError(f"After {before}, {error}. Nothing was played") from None
        if stop:
            over = game.result or game.turn != start.turn
            if (left := moves[made:]) and not (over and left == ["end"]):
                why = "ends your turn" if over else "shows new cards"
                say(f"{move} {why}, so this was not played: {' '.join(left)}")
            return moves[:made], True
    return moves, False


def _hint(game: Game) -> list[str]:
    """Tell the adviser's moves and its reasons, and return the moves."""
    view, rules, adviser = game.view(), game.rules, player_for(ADVISER, _ADVISERS_NODES)
    position = format_position(view)
    advice, reason = own_search().reply(position, rules, adviser, _ADVISERS_CLOCK)
    moves, events = [], []
    for move in advice.split():
        game = game.copy()
        stop = game.apply(move)
        moves.append(move)
        events.append(game.log[0].partition(":")[2])
        if stop:
            break
    say(f"Hint: {' '.join(moves)}")
    say(f"That {in_words(events)}.")
    why = (
        f"it {reason.partition('; value')[0]}"  # The search's figures would tell a person nothing.
    )
    if view.phase == "play" and lacks_route(position, rules):
        why = f"nothing reaches your magazine's {view.magazines[view.team].top} yet, so {why}"
    say(f"Why: {why}.")
    say("Press Enter to play it, or type your own moves.")
    return moves
