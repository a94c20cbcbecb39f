"""What the searching bots must see."""

import pytest

from grabuge_bots import Request
from grabuge_bots.builtin import load_builtin
from grabuge_bots.kit.request import Memory
from tests.protocol.positions import at

every_bot = pytest.mark.parametrize("name", ["planner", "expert", "master"])
# `master` may keep a route for its next turn.
impatient_bots = pytest.mark.parametrize("name", ["planner", "expert"])


def reply(name, position, time=10**6, **settings):
    """Play one reply at `position`. Gives its moves, its notes, and the game after it."""
    game, bot = at(position, **{"stock": "23456789TJ" * 6, **settings}), load_builtin(name)
    memory = Memory(game.rules, 0, {option.name: option.default for option in bot.options}, [])
    moves = bot.choose(Request(memory, game.view(), game.legal_moves(), f"go time {time}", ()))
    for move in moves:
        game.apply(move)
    return " ".join(moves), memory.notes, game


@impatient_bots
def test_takes_a_long_route_through_a_partners_piles(name):
    moves, notes, _ = reply(
        name,
        "hand 37QKK centre A magazines T:20,K:20 tables 4/-/-/-,-/-/-/-,652/98/-/-,-/-/-/-",
    )
    assert moves == "t2a h3 t0a t2a t2a h7 t2b t2b m"
    ((word, text),) = notes
    assert word == "info"
    assert text.startswith("reaches the magazine's T; value ")


@impatient_bots
def test_digs_out_a_buried_card_by_building_another_pile(name):
    moves, _, _ = reply(
        name, "hand 29KKK centre A8 magazines 4:20,7:20 tables 3T/-/-/-,-/-/-/-", players=2
    )
    assert sorted(moves.split()) == ["h2", "h9", "m", "t0a", "t0a"]


@every_bot
def test_takes_a_winning_line_whatever_it_leaves_the_opponents(name):
    _, notes, game = reply(
        name, "hand 468JJ centre 3 magazines 9:1,T:1 tables 75/-/-/-,-/-/-/-", players=2
    )
    assert (game.result.winner, game.result.reason) == (0, "magazine")
    assert notes == [("info", "plays the last magazine card")]


@every_bot
def test_holds_back_the_card_that_would_let_the_opponents_through(name):
    position = "hand 5TJQK centre 4 magazines 3:9,8:9 tables -/-/-/-,76/-/-/-"
    _, notes, game = reply(name, position, players=2)
    assert game.centre == "4"
    assert "the opponents need 5 to reach their 8" in notes[0][1]


@every_bot
def test_builds_past_the_rank_that_the_opponents_need(name):
    _, _, game = reply(name, "hand 8JQQK centre 7 magazines 3:9,8:9", players=2)
    assert game.centre == "8"


@every_bot
def test_plays_a_last_ace_for_a_new_hand(name):
    moves, notes, game = reply(name, "hand A centre 5 magazines 9:20,J:20")
    assert moves == "hA"
    assert (game.seat, len(game.hands[0])) == (0, 5)
    assert notes[0][1].startswith("empties the hand for new cards")


@every_bot
def test_lays_a_run_that_leads_to_the_magazine_card_lowest_on_top(name):
    _, _, game = reply(name, "hand 678 magazines 9:20,K:20 tables Q/Q/Q/-,-/-/-/-", players=2)
    assert sorted("".join(game.tables[0])) == sorted("678QQQ")
    assert all(pile.lstrip("Q") in "876" for pile in game.tables[0])


@every_bot
def test_gives_a_penalty_card_that_the_opponents_cannot_play(name):
    moves, _, game = reply(name, "phase penalty hand AAAAJ centre 5 magazines 9:20,6:20")
    assert moves.startswith("pJ")
    assert game.view().magazines[1] == ("J", 21)


@every_bot
def test_gives_its_only_card_and_draws(name):
    assert reply(name, "phase penalty hand 9")[0] == "p9"


@every_bot
def test_ends_the_turn_with_no_hand_and_no_stock(name):
    assert reply(name, "hand -", stock="")[0] == "end"


@every_bot
def test_plays_a_king_to_refill_the_stock_and_its_empty_hand(name):
    position = "hand - centre Q magazines 3:9,9:9 tables K/-/-/-,-/-/-/-"
    moves, _, game = reply(name, position, stock="", players=2)
    assert (moves, len(game.hands[0])) == ("t0a", 5)


@every_bot
def test_finishes_a_turn_whose_discards_have_begun(name):
    _, _, game = reply(name, "phase discard hand A5 centre 4 magazines 5:9,9:9")
    assert (game.seat, game.centre) == (1, "4")


@impatient_bots
def test_with_no_time_left_it_still_reaches_the_magazine(name):
    assert reply(name, "hand 349KK centre 2 magazines 5:20,Q:20", time=0)[0] == "h3 h4 m"
