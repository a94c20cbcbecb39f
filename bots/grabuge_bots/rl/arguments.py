"""Checks of the arguments that all the environments share."""

from collections.abc import Mapping
from typing import Any

from grabuge_protocol import Game, GrabugeError, Rules


def checked_rules(rules: Rules | None) -> Rules:
    """The given rules, or the default ones."""
    rules = Rules() if rules is None else rules
    if not isinstance(rules, Rules):
        raise GrabugeError(f"rules must be a Rules, such as Rules(players=2), not {rules!r}")
    rules.check()
    return rules


def chosen_start(options: dict[str, Any] | None, rules: Rules) -> Game | None:
    """A copy of the game that `options` names, if any. It keeps its own rules."""
    if not isinstance(options, Mapping | None):
        raise GrabugeError(f'options must be a dict, such as {{"game": game}}, not {options!r}')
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
