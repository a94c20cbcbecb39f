"""The `options` of `reset`, which all the environments share."""

from typing import Any

from grabuge_protocol import Game, GrabugeError, Rules


def chosen_start(options: dict[str, Any] | None, rules: Rules) -> Game | None:
    """A copy of the game that `options` names, if any. It keeps its own rules."""
    game = (options or {}).get("game")
    if game is None:
        return None
    if not isinstance(game, Game):
        raise GrabugeError(f'the option "game" must be a Game, not {game!r}')
    if game.rules.players != rules.players:
        raise GrabugeError(
            f"that game has {game.rules.players} seats, and the environment {rules.players}"
        )
    if game.result:
        raise GrabugeError("that game is over, so there is nothing to start from")
    return game.copy()
