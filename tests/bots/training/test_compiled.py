"""The compiled game, search and network agree with the plain ones."""

from collections import Counter

import numpy as np
import pytest

from grabuge_bots.builtin import load_builtin
from grabuge_bots.builtin.searching import IMPATIENCE, shipped_network
from grabuge_bots.learned.network import Network
from grabuge_bots.search.outcome import END
from grabuge_bots.search.plan import WON, find_plans
from grabuge_bots.training.compiled import SIZES, CompiledGame, Engine, Player
from grabuge_protocol import Game, Rules
from tests.protocol.positions import at
from tests.tools import needs

pytestmark = needs("cc")

TABLES = [
    (Rules(2, 12), 30),
    (Rules(4, 6), 200),
    (Rules(6, 60, turn_limit=25), 1),
    (Rules(8, 20, turn_limit=20), 30),
    (Rules(4, 5, "one", 20), 30),
]


def random_network():
    """Every input counts in its values, so no wrong one can hide behind a small weight."""
    rng = np.random.default_rng(0)
    inputs, first, second = SIZES
    shapes = (inputs, first), first, (first, second), second, second, 1
    return Network([rng.normal(0, 0.05, shape).astype(np.float32) for shape in shapes])


def state(game):
    """All of a compiled game but the order of the cards that a shuffle may have moved."""
    hidden = Counter(game.stock) + sum((Counter(hand.value) for hand in game.hands), Counter())
    shown = [cards.value for cards in (*game.magazines, *game.piles)]
    sizes = [len(hand.value) for hand in game.hands]
    return game.seat, game.turn, game.over, game.centre, shown, sizes, hidden


def make_plan_both_ways(engine, game, judge, player):
    compiled, stock = CompiledGame.copy_of(game, 0), len(game.stock)
    value = engine.play_plan(compiled, player)
    [plan] = find_plans(game.view(), game.rules, judge, player.nodes, lambda: False)
    for move in plan.moves:
        game.apply(move)
    plays_on = plan.outcome.kind != END and plan.value != WON
    assert value + player.impatience * plays_on == plan.value
    expected = CompiledGame.copy_of(game, 0)
    assert state(compiled) == state(expected)
    if stock >= 10:  # Any draws were of cards that no shuffle had just moved.
        hands = zip(compiled.hands, expected.hands, strict=True)
        assert all(sorted(one.value) == sorted(other.value) for one, other in hands)
    return compiled


@pytest.mark.parametrize("name", ["planner", "expert", "master", "random weights"])
def test_each_plan_has_the_same_value_and_leaves_the_same_game(name):
    engine = Engine()
    if name == "random weights":
        network = random_network()
        judge = network.judge
    else:
        network = None if name == "planner" else shipped_network(name)
        judge = load_builtin(name).default_judge
    for seed, (rules, nodes) in enumerate(TABLES):
        player = Player(network, nodes, IMPATIENCE.get(name, 0))
        game = Game(rules._replace(turn_limit=min(rules.turn_limit, 30)), seed)
        while not game.result:
            make_plan_both_ways(engine, game, judge, player)


def test_a_dead_table_is_gathered():
    position = "hand - centre 3 magazines 9:5,9:5 tables K7/-/-/-,Q/-/-/- hands 0,0 idle 1"
    game = at(position, players=2, stock="")
    compiled = make_plan_both_ways(
        Engine(), game, load_builtin("planner").default_judge, Player(None, 30)
    )
    assert (compiled.centre, len(compiled.stock), compiled.idle) == (b"", 1, 0)


def test_taking_out_the_luck_leaves_the_targets_their_mean_and_less_noise():
    network, engine = shipped_network("master"), Engine()
    player = Player(network, 10)

    def errors(uses_luck):
        found = []
        for seed in range(60):
            game = CompiledGame.copy_of(Game(Rules(2), seed), seed)
            inputs, gains = engine.teach(
                game, (player, player), decay=0.6, win_bonus=4, uses_luck=uses_luck
            )
            found.append(gains - network.gains(inputs.astype(np.float32)))
        return np.concatenate(found)

    plain, steady = errors(False), errors(True)
    assert steady.var() < plain.var() / 2
    assert abs(steady.mean() - plain.mean()) < 0.1


def test_more_nodes_than_there_is_room_for_are_refused():
    with pytest.raises(ValueError, match="no room for 1001 nodes"):
        Player(None, 1001)
