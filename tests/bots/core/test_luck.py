"""Luck, game by game."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grabuge_bots.core.luck import game_luck
from grabuge_protocol import GrabugeError, Rules
from grabuge_protocol.record.replay import count_moves
from grabuge_protocol.record.replies import Replies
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
