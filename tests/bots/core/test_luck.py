"""Luck, game by game."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grabuge_bots.core.engine import Evaluator, shipped_numbers
from grabuge_bots.core.luck import game_luck, most_points, points
from grabuge_bots.core.review import script_of
from grabuge_bots.core.weights import INPUTS_BY_FORMAT
from grabuge_protocol import RANKS, Game, GrabugeError, Rules
from grabuge_protocol.record.replay import count_moves, steps
from grabuge_protocol.wire.replies import Replies
from tests.protocol.playouts import SEEDED, all_rules, recorded_game


@pytest.mark.parametrize("players", [2, 4, 6, 8])
@settings(SEEDED, max_examples=8)
@given(data=st.data(), seed=st.integers(0, 2**64), fault_rate=st.sampled_from([0, 0.003]))
def test_any_game_has_a_chance_for_each_request(players, data, seed, fault_rate):
    record, _ = recorded_game(data.draw(all_rules(players)), seed, fault_rate)
    luck = game_luck(record, quick=True)
    moves = [move for move, _ in luck.chances]
    assert moves[0] == 0
    assert moves == sorted(set(moves))
    assert len(moves) >= record.result.turns
    assert moves[-1] <= count_moves(record)
    assert all(0 <= chance <= 1 for _, chance in luck.chances)
    assert abs(luck.net) < len(moves)


def unseen_of_the_deal(record):
    """For each count of moves: the mover's hand, and the deal's cards that no request has shown."""
    dealt = Game(record.rules, record.seed)
    stock, hands, magazines = dealt.stock, dict(enumerate(dealt.hands)), dealt.magazines
    least = [len(cards) for cards in magazines]
    for game, events in [(dealt, ()), *[(step.game, step.events) for step in steps(record)]]:
        for seat, _, size in (event.partition(":draw") for event in events):
            if size and seat.isdigit():
                hands[int(seat)], stock = stock[: int(size)], stock[int(size) :]
        hands[game.seat] = ""
        least = [min(size, len(cards)) for size, cards in zip(least, game.magazines, strict=True)]
        below = [
            cards[len(cards) - size + 1 :] for cards, size in zip(magazines, least, strict=True)
        ]
        yield game.hands[game.seat], Counter("".join([stock, *hands.values(), *below]))


@pytest.mark.parametrize("rules", [Rules(2), Rules(4, 60), Rules(8, 60, "one")])
def test_the_estimate_knows_the_movers_hand_and_what_is_left_of_the_deal(rules):
    hand, no_line, deal = slice(26, 39), 1203, slice(1243, 1256)  # in a Row of chance.h
    for seed in range(3):
        record, _ = recorded_game(rules._replace(turn_limit=150), seed)
        script, expected = script_of(record), list(unseen_of_the_deal(record))
        rows = np.zeros((most_points(script), INPUTS_BY_FORMAT[3]), np.uint8)
        network = Evaluator(shipped_numbers("luck"), 0, narrow=True)
        found = points(network, record.rules, seed, script, 0, rows.ctypes.data)
        for point, row in zip(found, rows, strict=False):
            held, unseen = expected[point.move]
            shares = [min(4, 10 * unseen[rank] / max(1, unseen.total())) for rank in RANKS]
            assert row[deal] == pytest.approx(shares, abs=0.501)
            assert not row[no_line] or row[hand].tolist() == list(map(held.count, RANKS))


def test_a_game_has_the_same_luck_whatever_was_measured_before_it():
    first, other = (recorded_game(Rules(2, turn_limit=30), seed)[0] for seed in (1, 2))
    luck = game_luck(first)
    assert game_luck(other).net != luck.net != 0
    assert game_luck(first) == luck


def test_a_chance_does_not_depend_on_what_came_later():
    record, _ = recorded_game(Rules(4, turn_limit=30), 3)
    cut = game_luck(record._replace(replies=Replies(list(record.replies)[:40])))
    assert 10 < len(cut.chances) < len(game_luck(record).chances)
    assert cut.chances == game_luck(record).chances[: len(cut.chances)]


def test_moves_that_do_not_fit_the_cards_are_refused():
    record, _ = recorded_game(Rules(2, turn_limit=30), 1)
    with pytest.raises(GrabugeError, match="a move is not legal"):
        game_luck(record._replace(seed=2))
