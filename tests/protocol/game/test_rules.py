"""Each numbered rule of docs/rules.md, from a position that a reader can see."""

from collections import Counter

import pytest

from grabuge_protocol import RANKS, Game, GrabugeError, IllegalMoveError, Result, Rules
from grabuge_protocol.errors import NotAMoveError
from tests.protocol.playouts import all_cards
from tests.protocol.positions import assert_shows, at, play

TABLES = "tables 53/-/-/-,3/-/-/-,-/93/35/-,-/-/-/3"


def plays(game):
    return [move for move in game.legal_moves() if move[0] in "mht"]


def refusal(game, move):
    with pytest.raises(IllegalMoveError) as caught:
        game.apply(move)
    return str(caught.value).removeprefix(f'"{move}" is not legal, because ')


@pytest.mark.parametrize("players", [2, 4, 6, 8])
def test_1_turns_go_left_and_even_seats_share_team_0s_magazine(players):
    game = at(f"seat {players - 1} hand 5 magazines A:9,2:9", players=players)
    assert "m" not in game.legal_moves()
    play(game, "d5a")
    assert play(game, "m") == "0:mA"
    assert_shows(game, "seat 0 turn 2 magazines J:8,2:9")


@pytest.mark.parametrize(
    "wrong",
    [
        {"players": 3},
        {"players": 10},
        {"magazine": 0},
        {"magazine": 61},
        {"discard": "two"},
        {"turn_limit": 0},
        {"talk": "free"},
    ],
)
def test_1_a_setting_out_of_range_is_named(wrong):
    with pytest.raises(GrabugeError, match=f"^{next(iter(wrong))} must be"):
        Game(Rules(**wrong), 0)


@pytest.mark.parametrize(("players", "decks"), [(2, 3), (4, 3), (6, 3), (8, 4)])
def test_2_three_decks_or_four_for_eight_players(players, decks):
    assert all_cards(Game(Rules(players), 1)) == Counter(RANKS * 4 * decks)


def test_3_any_seat_may_deal_and_the_next_moves_first():
    games = [Game(Rules(), seed) for seed in range(400)]
    assert all(game.seat == (game.dealer + 1) % 4 for game in games)
    assert all(70 < count < 130 for count in Counter(game.dealer for game in games).values())


@pytest.mark.parametrize(("players", "magazine", "stock"), [(2, 1, 144), (4, 20, 96), (6, 60, 6)])
def test_4_the_deal_fills_magazines_and_hands_and_logs_nothing(players, magazine, stock):
    game = Game(Rules(players, magazine), 1)
    assert_shows(game, f"turn 1 phase play centre - stock {stock} idle 0")
    assert game.view().hands == (5,) * players
    assert game.view().magazines == tuple((cards[0], magazine) for cards in game.magazines)
    assert game.log == []


def test_5_an_ace_starts_a_pile_and_other_cards_build_on_one():
    game = at("hand AA237 centre A22")
    assert plays(game) == ["hA", "h2", "h3"]
    assert play(game, "hA h3 hA h2") == "0:hA 0:h3 0:hA 0:h2"
    assert_shows(game, "hand 7 centre AA223")
    assert refusal(game, "h7") == "no centre pile shows a 6"
    assert refusal(game, "hA") == "the hand holds no A"


def test_5_the_magazines_next_card_is_turned_up_at_once():
    game = at("hand 5 centre 9 magazines T:3,T:3")
    assert play(game, "m m") == "0:mT 0:mJ"
    assert_shows(game, "centre J magazines J:1,T:3")


def test_5_only_the_tops_of_own_and_partners_piles_play():
    game = at(f"hand 9 centre 22 {TABLES}")
    assert plays(game) == ["t0a", "t2b"]
    assert refusal(game, "t1a") == "seat 1 is an opponent"
    assert refusal(game, "t2c") == "no centre pile shows a 4"
    assert refusal(game, "t2a") == "that pile is empty"
    assert refusal(game, "t4a") == "there is no seat 4"
    assert play(game, "t2b t0a") == "0:t2b3 0:t0a3"
    assert_shows(game, "centre 33 tables 5/-/-/-,3/-/-/-,-/9/35/-,-/-/-/3")


def test_5_no_play_is_compulsory():
    game = at("hand A magazines A:5,Q:5")
    assert play(game, "dAa") == "0:dAa 0:draw5 0:end"


@pytest.mark.parametrize("move", ["hK", "m", "t0a"])
def test_6_a_king_sends_its_pile_to_the_back_of_the_stock(move):
    tables = "K/-/-/-,-/-/-/-"
    game = at(f"hand 5K centre 3QQ magazines K:2,5:2 tables {tables}", players=2, stock="777")
    play(game, move)
    assert_shows(game, "centre 3Q stock 16")
    assert game.stock[:3] == "777"
    assert sorted(game.stock[3:]) == sorted(RANKS)
    assert game.stock[3:] != RANKS


def test_6_each_king_has_a_shuffle_of_its_own():
    game = at("hand 5KK centre QQ", stock="")
    play(game, "hK hK")
    assert game.stock[:13] != game.stock[13:]


def test_7_an_emptied_hand_draws_five_and_plays_on():
    game = at("hand A", stock="K2T2A77")
    assert play(game, "hA") == "0:hA 0:draw5"
    assert_shows(game, "seat 0 phase play hand A22TK stock 2")


def test_7_there_is_no_topping_up():
    game = at("hand A57", players=2)
    assert play(game, "hA d5a end d9a end") == "0:hA 0:d5a 0:end 1:d9a 1:end"
    assert_shows(game, "hand 7 hands 1,4 stock 10")


def test_7_a_short_stock_gives_what_is_left_and_an_empty_one_nothing():
    game = at("hand A centre 9 magazines T:5,Q:5", stock="32")
    assert play(game, "hA h2 h3 m") == "0:hA 0:draw2 0:h2 0:h3 0:mT"
    assert_shows(game, "seat 0 hand - stock 0")


@pytest.mark.parametrize(("hand", "move"), [("K", "hK"), ("-", "m"), ("-", "t0a")])
def test_7_the_draw_comes_after_the_kings_pile_has_joined_the_stock(hand, move):
    position = f"hand {hand} centre Q magazines K:2,5:2 tables K/-/-/-,-/-/-/-"
    game = at(position, players=2, stock="")
    assert play(game, move).endswith("K 0:draw5")
    assert_shows(game, "stock 8")


def test_7_an_empty_hand_waits_for_its_own_turn_to_draw():
    game = at("hand 57K hands 3,0 centre Q", players=2, stock="")
    assert play(game, "hK d5a") == "0:hK 0:d5a"
    assert play(game, "end") == "0:end 1:draw5"


def test_8_any_card_goes_on_any_own_pile_and_then_nothing_goes_to_the_centre():
    game = at(f"hand A337 centre 2 magazines A:5,A:5 {TABLES}")
    play(game, "d7a d3d")
    assert_shows(game, "phase discard tables 537/-/-/3,3/-/-/-,-/93/35/-,-/-/-/3")
    assert " ".join(game.legal_moves()) == "dAa dAb dAc dAd d3a d3b d3c d3d end"
    for move in ("hA", "m", "t2b"):
        assert refusal(game, move) == "nothing goes to the centre after a discard"
    assert refusal(game, "d7a") == "the hand holds no 7"
    assert play(game, "end") == "0:end"
    assert_shows(game, "seat 1 turn 2 phase play hands 2,5,5,5")


@pytest.mark.parametrize(("stock", "draw"), [("AAAAAA", " 0:draw5"), ("", "")])
def test_8_the_last_discard_draws_and_ends_the_turn(stock, draw):
    game = at("hand 57", stock=stock)
    assert play(game, "d5a d7a") == f"0:d5a 0:d7a{draw} 0:end"
    assert game.seat == 1


def test_8_with_discard_one_the_first_discard_ends_the_turn():
    assert play(at("hand 57", discard="one"), "d5a") == "0:d5a 0:end"
    assert play(at("hand 5", discard="one"), "d5a") == "0:d5a 0:draw5 0:end"


def test_9_a_mover_with_cards_must_discard_even_after_playing():
    game = at("hand A5")
    play(game, "hA")
    assert "end" not in game.legal_moves()
    assert refusal(game, "end") == "a seat that holds cards must discard one first"


def test_9_a_mover_without_cards_may_end():
    game = at("hand - magazines A:5,A:5", stock="")
    assert game.legal_moves() == ["m", "end"]
    assert play(game, "end") == "0:end"


def test_10_the_last_magazine_card_wins_and_nothing_follows():
    game = at("seat 3 turn 12 hand - centre Q magazines 5:4,K:1", stock="")
    assert play(game, "m") == "3:mK"
    assert game.result == Result(1, "magazine", None, (4, 0), 12)
    assert_shows(game, "hand - centre K stock 0 magazines 5:4,-:0")
    assert game.legal_moves() == []
    assert refusal(game, "end") == "the game is over"
    assert not game.say()


DEAD = "hand - hands 0,0 centre A3 tables K9/-/-/-,-/-/7/5"


def test_11_a_round_of_idle_turns_gathers_centre_and_tables_into_the_stock():
    game = at(DEAD, players=2, stock="")
    play(game, "end")
    assert_shows(game, "idle 1")
    assert play(game, "end") == "1:end 1:gather 0:draw5"
    assert_shows(game, "seat 0 turn 3 centre - tables -/-/-/-,-/-/-/- stock 3 idle 0")
    assert sorted(game.hands[0] + game.stock) == sorted("A" + "A23" + "K975")


def test_11_a_moved_card_breaks_the_run_and_talk_does_not():
    position = f"{DEAD} idle 1 magazines 4:5,Q:5"
    game = at(position, players=2, stock="")
    assert play(game, "m end") == "0:m4 0:end"
    assert_shows(game, "idle 0")
    assert "gather" in play(at(position, players=2, stock=""), "say end")


def test_11_a_turn_in_phase_discard_is_not_idle():
    game = at("phase discard hand 5 idle 2")
    play(game, "end")
    assert_shows(game, "idle 0")


def test_11_a_gather_may_find_nothing():
    game = at("hand - hands 0,0 idle 1", players=2, stock="")
    assert play(game, "end") == "0:end 0:gather"


@pytest.mark.parametrize(("sizes", "winner"), [((3, 4), 0), ((4, 3), 1), ((3, 3), None)])
def test_12_the_shorter_magazine_wins_at_the_turn_limit(sizes, winner):
    game = at("turn 8 hand 5 magazines Q:{},Q:{}".format(*sizes), turn_limit=9)
    play(game, "d5a d9a")
    assert game.result is None
    play(game, "end")
    assert game.result == Result(winner, "limit", None, sizes, 9)


def test_12_the_limit_is_checked_before_the_gather():
    game = at(f"{DEAD} idle 1 turn 9", players=2, stock="", turn_limit=9)
    assert play(game, "end") == "0:end"
    assert game.result.reason == "limit"


def test_13_only_a_turns_first_say_is_heard():
    game = at("hand 5")
    assert [game.say(), game.say()] == [True, False]
    assert game.log == ["0:say"]
    play(game, "d5a")
    assert game.say()


@pytest.mark.parametrize("talk", ["penalty", "forfeit"])
def test_13_with_two_players_talk_is_no_foul(talk):
    game = at("hand 5", players=2, talk=talk)
    assert play(game, "say d5a").startswith("0:say")
    assert_shows(game, "seat 1 phase play")


def test_14_the_next_seat_may_put_a_card_on_the_guilty_magazine():
    game = at("hand 5 magazines 4:3,A:3")
    play(game, "say d5a")
    assert game.legal_moves() == ["p9", "decline"]
    assert refusal(game, "m") == "the penalty must be taken or declined first"
    assert refusal(game, "p8") == "the hand holds no 8"
    assert play(game, "p9") == "1:p9"
    assert_shows(game, "seat 1 phase play hand 9999 magazines 9:4,A:3")
    assert game.magazines[0] == "94JJ"
    assert refusal(game, "p9") == refusal(game, "decline") == "no penalty is on offer"


def test_14_declining_leaves_the_turn_as_usual_and_the_foul_is_spent():
    game = at("hand 5")
    assert play(game, "say d5a decline d9a end").endswith("1:decline 1:d9a 1:end")
    assert_shows(game, "seat 2 phase play magazines Q:20,Q:20")


def test_14_the_choice_follows_the_draw_and_lapses_with_no_card():
    game = at("hand 57 hands 2,0,5,5", stock="K33")
    play(game, "say d5a end")
    assert game.legal_moves() == ["p3", "pK", "decline"]
    game = at("hand 57 hands 2,0,5,5", stock="")
    play(game, "say d5a end")
    assert_shows(game, "seat 1 phase play")
    play(game, "end")
    assert_shows(game, "seat 2 phase play")


def test_14_a_last_card_given_as_a_penalty_draws_and_is_not_idle():
    assert play(at("phase penalty hand 5"), "p5") == "0:p5 0:draw5"
    game = at("phase penalty hand 5 idle 3", stock="")
    assert play(game, "p5 end") == "0:p5 0:end"
    assert_shows(game, "idle 0")


def test_14_with_talk_forfeit_the_foul_loses_at_once():
    game = at("seat 2 turn 5 hand 5", talk="forfeit")
    assert play(game, "say") == "2:say"
    assert game.result == Result(1, "talk", 2, (20, 20), 5)


@pytest.mark.parametrize("token", ["m8", "h10", "H7", "h", "t8a", "t0e", "d7", "", "m ", "say"])
def test_a_token_that_is_no_move_is_told_from_an_illegal_move(token):
    with pytest.raises(NotAMoveError):
        at("hand 7").apply(token)


@pytest.mark.parametrize(
    "wrong", [{"hands": ["5", "9"]}, {"hands": ["5"]}, {"magazines": ["Q", "Q"]}, {"stock": ""}]
)
def test_hidden_cards_that_contradict_the_view_are_refused(wrong):
    game = at("hand 5", players=2)
    hidden = {"hands": game.hands, "magazines": game.magazines, "stock": game.stock}
    with pytest.raises(GrabugeError, match="don't agree with the view"):
        Game.from_view(game.rules, game.view(), **hidden | wrong)
