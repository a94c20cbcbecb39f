"""The inputs, the network's exact sums, and its file."""

from ctypes import byref, c_char, c_double, c_int, c_void_p, string_at
from itertools import islice
from mmap import mmap
from pathlib import Path

import numpy as np
import pytest

from grabuge_bots import best_plans, play_game, play_out
from grabuge_bots.core.binding import CGame, function
from grabuge_bots.core.engine import Evaluator
from grabuge_bots.core.weights import INPUTS_BY_FORMAT, read_weights
from grabuge_protocol import Game, GrabugeError, Rules
from tests.bots.core.networks import SHIPPED, exact_gains, save_random
from tests.protocol.playouts import playout
from tests.protocol.positions import at

MAGAZINE, DRAW, END = range(3)
INPUTS = INPUTS_BY_FORMAT[1]

turn_start = function("turn_start", None, c_void_p, c_void_p, c_void_p)
encoder_start = function("encoder_start", None, c_void_p, c_void_p)
encode = function("encode", c_void_p, c_void_p, c_void_p)
network_gain = function("network_gain", c_double, c_void_p, c_int, c_void_p)


def inputs_for(game, kinds=(MAGAZINE, DRAW, END)):
    """The inputs of `master`, which begin with those of `expert`, if the seat moves no card."""
    room = c_char * 2**20  # of a mapping, which is aligned for vectors
    turn, outcome, encoder = (room.from_buffer(mmap(-1, 2**20)) for _ in range(3))
    view, rows = CGame.copy_of(game).view, []
    turn_start(turn, outcome, byref(view))
    encoder_start(encoder, turn)
    for kind in kinds:
        c_int.from_buffer(outcome).value = kind
        rows.append(list(string_at(encode(encoder, outcome), INPUTS_BY_FORMAT[2])))
    return np.array(rows, np.uint8)


@pytest.fixture(scope="module")
def inputs():
    games = (islice(playout(Rules(players), 1), 0, 400, 9) for players in (2, 8))
    return np.concatenate([inputs_for(game) for playing in games for game in playing])


@pytest.mark.parametrize("shape", ["expert", "master", (2, 128, 32, 50), (1, 131, 5, 32767)])
def test_values_are_exactly_those_of_plain_arithmetic(inputs, tmp_path, shape):
    path = SHIPPED.get(shape) or save_random(tmp_path / "random.npz", *shape)
    exact = exact_gains(path, inputs)
    for narrow in False, True:
        network = Evaluator(read_weights(path), 0, narrow)
        gains = [network_gain(network.address, DRAW, row.tobytes() + bytes(64)) for row in inputs]
        assert gains == exact.tolist()
    assert len(set(exact)) > 100


def test_the_order_of_a_seats_piles_makes_no_difference():
    one, other = (
        inputs_for(at(f"hand 47 centre 3 tables {tables}", players=2))
        for tables in ("65/K/-/99,2/-/8/-", "99/-/65/K,-/8/-/2")
    )
    assert (one == other).all()


def test_both_sides_see_a_turn_that_begins_with_a_new_hand_alike():
    table = "hand - centre 36 magazines 8:7,J:12 tables 65/K/-/99,2/-/87/- hands 0,0"
    ending = at(f"seat 0 {table}", players=2, stock="2" * 60)
    drawing = at(f"seat 1 {table}", players=2, stock="2" * 60)
    differences = inputs_for(ending, [END]) != inputs_for(drawing, [DRAW])
    assert not differences[:, :INPUTS].any()
    assert differences.sum() == 1  # Only the seat that draws is told of the hand after its own.


def test_the_details_tell_a_seats_own_piles_from_its_partners():
    own, partners = (
        inputs_for(at(f"hand 47 tables {tables}"))
        for tables in ("6/-/-/-,-/-/-/-,9/-/-/-,-/-/-/-", "9/-/-/-,-/-/-/-,6/-/-/-,-/-/-/-")
    )
    assert (own[:, :INPUTS] == partners[:, :INPUTS]).all()
    assert (own != partners).any()


def test_a_weights_file_plays_as_the_network_that_it_holds():
    game = Game(Rules(4), 1)
    assert play_out(game, SHIPPED["master"], nodes=20) == play_out(game, "master", nodes=20)
    options = [{"Weights": str(SHIPPED["expert"]), "Nodes": 20}, {"Nodes": 20}]
    given = play_game(["expert", "planner"], start=game, options=options)
    assert given == play_out(game, ["expert", "planner"], nodes=20)
    assert best_plans(game, judge=SHIPPED["expert"]) != best_plans(game)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format": 3}, "it has format 3"),
        ({"format": 2}, "its weights don't fit"),
        ({"weights1": np.zeros((3, 96), np.int16)}, "its weights don't fit"),
        ({"biases3": np.zeros(1)}, "16-bit whole numbers"),
        ({"biases1": np.array([Path()])}, "16-bit whole numbers"),
    ],
)
def test_a_wrong_file_is_refused_with_its_cause(tmp_path, change, cause):
    with np.load(SHIPPED["expert"]) as file:
        np.savez(tmp_path / "wrong.npz", **{**file, **change})
    with pytest.raises(GrabugeError, match=f"wrong.npz holds no weights.*{cause}"):
        best_plans(Game(Rules(), 0), judge=tmp_path / "wrong.npz")


def test_a_missing_or_cut_file_is_refused(tmp_path):
    (tmp_path / "cut.npz").write_bytes(SHIPPED["expert"].read_bytes()[:5000])
    for name in "cut.npz", "missing.npz":
        with pytest.raises(GrabugeError, match=f"{name} holds no weights"):
            best_plans(Game(Rules(), 0), judge=tmp_path / name)
