"""Games set up from a position in the wire's own notation."""

from grabuge_protocol import Game, Rules, parse_position
from grabuge_protocol.wire.messages import pairs
from grabuge_protocol.wire.position import format_position


def at(position, *, stock="23456789TJ", players=4, **settings):
    """The game at `position`, which gives only the keys that matter to a test.

    The other seats hold nines, and jacks lie under each magazine's top card.
    """
    given = pairs(f"position {position}")
    sizes = ["5"] * players
    sizes[int(given.get("seat", 0))] = str(len(given["hand"].strip("-")))
    view = parse_position(
        f"position seat 0 turn 1 phase play centre - magazines Q:20,Q:20 idle 0"
        f" tables {','.join(['-/-/-/-'] * players)} hands {','.join(sizes)} stock {len(stock)}"
        f" {position}"
    )
    hands = ["9" * size for size in view.hands]
    hands[view.seat] = view.hand
    magazines = [top + "J" * (size - 1) for top, size in view.magazines]
    rules = Rules(players=players, **settings)
    return Game.from_view(rules, view, hands=hands, magazines=magazines, stock=stock)


def play(game, moves):
    """Make the moves, where `say` is speaking. Gives the events that they log."""
    start = len(game.log)
    for move in moves.split():
        game.say() if move == "say" else game.apply(move)
    return " ".join(game.log[start:])


def assert_shows(game, position):
    """The mover's `position` line holds these keys and values."""
    wanted, shown = pairs(f"position {position}"), pairs(format_position(game.view()))
    assert {key: shown[key] for key in wanted} == wanted
