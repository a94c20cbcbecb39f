"""The exact searches, against a brute-force search with the real rules."""

from collections import Counter
from ctypes import Structure, byref, c_int, c_uint32, c_uint64, c_void_p, create_string_buffer
from random import Random

import pytest

from grabuge_bots.core.binding import CGame, function
from grabuge_protocol import RANKS
from grabuge_protocol.game.cards import ascending
from tests.arena.analysis.brute_force import has_route, has_safe_stop
from tests.protocol.positions import at, play

PLENTY = 100_000
EMPTY = "-/-/-/-"


class Line(Structure):
    _fields_ = (("length", c_int), ("moves", c_uint32 * 300))


find_route = function("find_route", c_int, c_void_p, c_int, c_uint64, c_void_p, c_void_p)
find_safe_stop = function("find_safe_stop", c_int, c_void_p, c_void_p, c_void_p)
move_text = function("move_text", None, c_uint32, c_void_p)


def line_found(find, *arguments, nodes=PLENTY):
    """The moves, None where there are none, or "undecided"."""
    line, text, moves = Line(), create_string_buffer(8), []
    answer = find(*arguments, byref(c_int(nodes)), byref(line))
    for move in line.moves[: line.length]:
        move_text(move, text)
        moves.append(text.value.decode())
    return {1: tuple(moves), 0: None, -1: "undecided"}[answer]


def route_of(game, nodes=PLENTY):
    copy = CGame.copy_of(game)
    return line_found(
        find_route, byref(copy.view), game.seat % 2, copy.hands[game.seat], nodes=nodes
    )


def small_position(rng):
    """Few ranks, so that cards compete for the centre's piles. Some positions have kings."""
    ranks = rng.choice([RANKS[:5], RANKS[2:8], RANKS[8:] + "A"])

    def cards(most, among=ranks):
        return "".join(rng.choices(among, k=rng.randint(0, most)))

    players = rng.choice([2, 4])
    piles = ["/".join(cards(6 // players + 1) or "-" for _ in range(4)) for _ in range(players)]
    hand, centre = ascending(cards(4)), ascending(cards(3, ranks[:2]))
    return at(
        f"seat {rng.randrange(players)} hand {hand or '-'} centre {centre or '-'}"
        f" magazines {rng.choice(ranks[3:])}:3,{rng.choice(ranks[3:])}:3 tables {','.join(piles)}",
        players=players,
        stock=rng.choice(["", "99999"]) if hand else "",
    )


def test_a_route_is_found_exactly_when_brute_force_finds_one():
    rng, lengths = Random(1), Counter()
    for _ in range(1500):
        game = small_position(rng)
        route = route_of(game)
        assert (route is not None) == has_route(game), game.view()
        if route:
            assert not Counter(x[1] for x in route if x[0] == "h") - Counter(game.hands[game.seat])
            play(game, " ".join(route))
            assert len(game.magazines[game.seat % 2]) == 2
        lengths[min(len(route or ()), 5)] += 1
    assert lengths[0] > 100
    assert lengths[5] > 30


def test_a_safe_stop_is_found_exactly_when_brute_force_finds_one():
    rng, lengths = Random(2), Counter()
    for _ in range(400):
        game = small_position(rng)
        stop = line_found(find_safe_stop, byref(CGame.copy_of(game).view))
        assert (stop is not None) == has_safe_stop(game), game.view()
        if stop is not None:
            assert not any(map(game.apply, stop))
            view = CGame.copy_of(game).view
            assert line_found(find_route, byref(view), 1 - game.seat % 2, 0) is None
        lengths[stop and "plays"] += 1
    assert min(lengths[None], lengths[()], lengths["plays"]) > 20


@pytest.mark.parametrize(
    ("hand", "centre", "piles", "route"),
    [
        ("5K", "4", "65/-/-/-", "t0a t0a m"),  # The hand's five would block the six.
        ("AK", "4", "-/-/75/65", "t0d t0d m"),  # The ace isn't needed.
        ("5", "4", "6/-/-/-", "h5 t0a m"),  # It goes on past the draw.
        ("K", "4Q", "65K/-/-/-", "t0a t0a t0a m"),
        ("5K", "4", "6K/-/-/-", None),
    ],
)
def test_routes_to_a_seven(hand, centre, piles, route):
    tables = f"{piles},{EMPTY}"
    game = at(f"hand {hand} centre {centre} magazines 7:9,Q:9 tables {tables}", players=2)
    assert route_of(game) == (route and tuple(route.split()))


def test_a_search_that_runs_out_of_nodes_gives_no_answer():
    game = at(f"hand K centre 4Q magazines 7:9,Q:9 tables 65K/-/-/-,{EMPTY}", players=2)
    assert route_of(game, nodes=2) == "undecided"
    assert route_of(game) == ("t0a", "t0a", "t0a", "m")
