"""The features, the network's exact sums, and its file."""

from itertools import islice
from pathlib import Path

import numpy as np
import pytest

from grabuge_bots.learned.details import DETAILS, DetailEncoder
from grabuge_bots.learned.features import INPUTS, ROW, Encoder, widen
from grabuge_bots.learned.network import NAMES, SHIPPED, Network
from grabuge_bots.search.outcome import DRAW, END, MAGAZINE
from grabuge_bots.search.plays import team_piles
from grabuge_protocol import GrabugeError, Rules
from tests.protocol.playouts import playout
from tests.protocol.positions import at


def inputs_for(game, kinds=(MAGAZINE, DRAW, END)):
    """The inputs of `master`, which begin with those of `expert`."""
    view = game.view()
    node = view.hand, view.centre, team_piles(view, view.seat), view.stock
    outcomes = [(kind, *node) for kind in kinds]
    rows = Encoder(view, game.rules).rows(outcomes)
    assert rows.shape == (len(kinds), ROW)
    return np.hstack([widen(rows), DetailEncoder(view, game.rules).inputs(outcomes)])


@pytest.fixture(scope="module")
def inputs():
    games = (islice(playout(Rules(players), 1), 0, 400, 9) for players in (2, 8))
    return np.concatenate([inputs_for(game) for playing in games for game in playing])


@pytest.mark.parametrize("name", SHIPPED)
def test_values_are_exactly_those_of_whole_number_arithmetic(inputs, name):
    with np.load(SHIPPED[name]) as file:
        w1, b1, w2, b2, w3, b3 = (file[name].astype(np.int64) for name in NAMES)
    inputs = inputs[:, : len(w1)]
    hidden = np.maximum(inputs.astype(np.int64) @ w1 + b1, 0)
    exact = np.maximum(hidden @ w2 + b2 * 1024, 0) @ w3 + b3 * 1024**2
    assert (Network.load(SHIPPED[name]).gains(inputs.astype(np.float32)) * 1024**3 == exact).all()
    assert len(set(exact)) > 100


def test_no_position_can_take_the_sums_past_the_precision_of_floats(inputs):
    tall = "/".join(["KQJT98765432A"] * 4)
    crowded = at(f"hand AAAAA centre A23456789TJQ tables {','.join([tall] * 8)}", players=8)
    assert inputs.shape[1] == INPUTS + DETAILS
    assert max(inputs.sum(axis=1).max(), inputs_for(crowded).sum(axis=1).max()) < 2048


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


@pytest.mark.parametrize(("name", "version"), [("expert", 1), ("master", 2)])
def test_saved_weights_load_as_they_were(tmp_path, name, version):
    Network.load(SHIPPED[name]).save(tmp_path / "copy.npz")
    with np.load(SHIPPED[name]) as shipped, np.load(tmp_path / "copy.npz") as copy:
        assert copy["format"] == version
        assert all((copy[key] == shipped[key]).all() for key in shipped)
    assert SHIPPED[name].stat().st_size < 2_000_000


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format": 3}, "it has format 3"),
        ({"format": 2}, "its weights don't fit"),
        ({"weights1": np.zeros((3, 96))}, "its weights don't fit"),
        ({"biases1": np.array([Path()])}, "allow_pickle=False"),
    ],
)
def test_a_wrong_file_is_refused_with_its_cause(tmp_path, change, cause):
    with np.load(SHIPPED["expert"]) as file:
        np.savez(tmp_path / "wrong.npz", **{**file, **change})
    with pytest.raises(GrabugeError, match=f"wrong.npz holds no weights.*{cause}"):
        Network.load(tmp_path / "wrong.npz")


def test_a_missing_or_cut_file_is_refused(tmp_path):
    (tmp_path / "cut.npz").write_bytes(SHIPPED["expert"].read_bytes()[:5000])
    for name in "cut.npz", "missing.npz":
        with pytest.raises(GrabugeError, match=f"{name} holds no weights"):
            Network.load(tmp_path / name)
