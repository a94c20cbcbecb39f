"""The core's rules are the referee's: the same deals, legal moves, shuffles and results."""

from collections import Counter
from ctypes import byref, c_bool, c_char_p, c_int, c_uint32, c_void_p, create_string_buffer
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grabuge_bots import Request, best_plans, play_game, play_out
from grabuge_bots.core.binding import GAME_SIZE, CGame, function
from grabuge_protocol import Game, GrabugeError, Rules
from grabuge_protocol.game.moves import MOVES
from grabuge_protocol.wire.position import format_position
from tests.protocol.playouts import SEEDED, all_rules, pick_move, playout

game_apply = function("game_apply", c_int, c_void_p, c_uint32)
game_say = function("game_say", c_bool, c_void_p)
move_parse = function("move_parse", c_bool, c_void_p, c_char_p)
view_legal = function("view_legal", c_int, c_void_p, c_void_p)
view_text = function("view_text", None, c_void_p, c_char_p)


def parsed(text):
    move = c_uint32()
    assert move_parse(byref(move), text.encode())
    return move.value


CODES = {move: parsed(move) for move in MOVES}
NAMES = {code: move for move, code in CODES.items()}


def assert_same(twin, game):
    text, moves = create_string_buffer(512), (c_uint32 * 64)()
    view_text(byref(twin.view), text)
    assert text.value.decode() == format_position(game.view())
    assert bool(twin.ending) == bool(game.result)
    if game.result:
        assert twin.result() == game.result
    else:
        count = view_legal(byref(twin.view), moves)
        assert [NAMES[code] for code in moves[:count]] == game.legal_moves()


def play_both(game, twin, rng):
    """Play to the end, with some talk and illegal moves. Returns the kinds of event."""
    while not game.result:
        assert_same(twin, game)
        legal, stray = game.legal_moves(), rng.choice(list(MOVES))
        if stray not in legal:
            before = bytes(twin)[:GAME_SIZE]
            assert game_apply(byref(twin), CODES[stray]) == -1
            assert bytes(twin)[:GAME_SIZE] == before
        if rng.random() < 0.02:
            assert game_say(byref(twin)) == game.say()
        else:
            move = pick_move(legal, rng)
            assert game_apply(byref(twin), CODES[move]) == game.apply(move)
    assert_same(twin, game)
    assert game_apply(byref(twin), CODES["end"]) == -1
    return {game.result.reason, *(event[2:] for event in game.log)}


def test_random_games_under_every_setting_go_the_same_way():
    rng, seen = Random(0), Counter()
    for number in range(48):
        sizes = rng.choice([2, 4, 6, 8]), rng.choice([1, 3, 20, 60, 60])
        talk = "forfeit" if number % 8 == 0 else "penalty"
        rules = Rules(*sizes, rng.choice(["many", "one"]), rng.choice([5, 60, 120]), talk)
        seed = rng.getrandbits(rng.choice([8, 128, 1000]))
        seen.update(play_both(Game(rules, seed), CGame.deal(rules, seed), rng))
    rare = "magazine", "limit", "talk", "gather", "decline", "pA", "hK", "mK", "draw1"
    assert all(seen[event] for event in rare), seen


@settings(SEEDED, max_examples=25)
@given(st.sampled_from([2, 4, 6, 8]).flatmap(all_rules), st.integers(0, 999), st.integers(0, 400))
def test_a_copy_taken_at_any_move_goes_on_as_the_game_does(rules, seed, moves):
    for made, game in enumerate(playout(rules, seed)):
        if made == moves and not game.result:
            play_both(game.copy(), CGame.copy_of(game), Random(seed))
            break


@pytest.mark.parametrize("rules", [Rules(2, 8), Rules(4, 60, turn_limit=50), Rules(8, 5, "one")])
def test_play_out_gives_the_result_of_the_same_bots_under_the_referees_rules(rules):
    game = Game(rules, 3)
    game.say()
    before = format_position(game.view())
    options = [{"Nodes": 9}] * 2
    played = play_game(["master", "planner"], start=game, options=options, time=10**9)
    assert play_out(game, ["master", "planner"], nodes=9) == played
    assert (format_position(game.view()), game.log) == (before, [f"{game.seat}:say"])


def test_play_out_takes_a_python_judge_and_a_game_that_is_over():
    def hoard(view, outcomes):
        return [len(outcome.hand) + (outcome.kind == "end") for outcome in outcomes]

    game = Game(Rules(2, 4), 1)
    assert play_out(game, [hoard, "planner"], nodes=5).winner == 1
    game.forfeit("crash")
    assert play_out(game) == game.result
    for ask in best_plans, Request.from_game:
        with pytest.raises(GrabugeError, match="the game is over"):
            ask(game)


def test_a_request_from_a_game_is_what_the_mover_would_be_sent():
    game = Game(Rules(4), 2)
    while game.turn < 9:
        game.apply(game.legal_moves()[0])
    request = Request.from_game(game)
    assert (request.view, request.legal, request.log) == (game.view(), game.legal_moves(), game.log)
    assert best_plans(request) == best_plans(game)
    assert request.sample().stock != game.stock
