"""The search's own picture of a turn agrees with the rules."""

from itertools import islice

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grabuge_bots import Request, best_plans
from grabuge_bots.core.outcome import DRAW, END, MAGAZINE
from grabuge_protocol import RANKS, Game, Rules
from grabuge_protocol.game.cards import ascending
from tests.protocol.playouts import SEEDED, all_rules, playout
from tests.protocol.positions import at

SEEDS = st.integers(0, 2**32)
ALL = 10**6  # plans, or nodes
WON = 1000


def team_piles(view, seat):
    seats = [(seat + step) % view.players for step in range(0, view.players, 2)]
    return tuple(pile for each in seats for pile in view.tables[each])


def plays_of(plan):
    return " ".join(move for move in plan.moves if move[0] in "ht")


def indifferent(view, outcomes):
    return [0] * len(outcomes)


def crowded_games(players, lowest_ranks):
    """Positions with many cards of few ranks, where most moves are legal and most routes long."""
    cards = st.sampled_from(RANKS[:lowest_ranks] + "QK")
    piles = st.lists(st.text(cards, max_size=3), min_size=4, max_size=4)

    def game(hand, centre, tables, card, seat, stock):
        rows = ",".join("/".join(pile or "-" for pile in table) for table in tables)
        return at(
            f"seat {seat} hand {ascending(hand)} centre {ascending(centre) or '-'}"
            f" magazines {card}:9,{card}:9 tables {rows}",
            players=players,
            stock=stock,
        )

    return st.builds(
        game,
        st.text(cards, min_size=1, max_size=5),
        st.text("A2J", max_size=2),
        st.lists(piles, min_size=players, max_size=players),
        st.sampled_from(RANKS[3 : lowest_ranks + 1]),
        st.integers(0, players - 1),
        st.sampled_from(["", "789"]),
    )


def position_of(game, drew):
    """The position after some plays, with a draw taken back."""
    view = game.view()
    drawn = len(view.hand) if drew else 0
    return view.hand[drawn:], view.centre, team_piles(view, view.seat), view.stock + drawn


def by_the_rules(game):
    """Every position that plays can reach before a hidden card shows, found with Game alone.

    Each says whether the magazine card fits there.
    """
    found, stack = {}, [(game, False)]
    while stack:
        game, drew = stack.pop()
        node = position_of(game, drew)
        if node not in found:
            legal = game.legal_moves()
            found[node] = "m" in legal
            for move in legal:
                if move[0] in "ht" and not drew and "m" not in legal:
                    twin = game.copy()
                    stack.append((twin, twin.apply(move)))
    return found


def unlettered(node):
    hand, centre, piles, stock = node
    return hand, centre, tuple(sorted(piles[:4])), tuple(sorted(piles[4:])), stock


def pooled(node):
    """To play a pile's card and discard its like there is to play that one from the hand."""
    hand, centre, piles, stock = node
    return ascending(hand + "".join(piles[:4])), centre, tuple(sorted(piles[4:])), stock


@settings(SEEDED, max_examples=60)
@given(crowded_games(2, 6) | crowded_games(4, 7))
def test_an_unbounded_search_finds_exactly_the_positions_that_the_rules_allow(game):
    plans = best_plans(game, ALL, judge=indifferent, nodes=ALL)
    reached = set()
    for plays in set(map(plays_of, plans)):
        twin = game.copy()
        reached.add(position_of(twin, any([twin.apply(move) for move in plays.split()])))  # noqa: C419
    allowed = by_the_rules(game)
    assert reached <= set(allowed)
    assert set(map(pooled, reached)) == set(map(pooled, allowed))


@settings(SEEDED, max_examples=100)
@given(crowded_games(4, 7))
def test_a_narrow_search_still_finds_a_route_whenever_there_is_one(game):
    plans = best_plans(game, ALL, judge="planner", nodes=12)
    assert any(plan.outcome.kind == MAGAZINE for plan in plans) == any(by_the_rules(game).values())


@pytest.mark.parametrize("players", [2, 4, 6, 8])
@settings(SEEDED, max_examples=8)
@given(data=st.data(), seed=SEEDS, nodes=st.sampled_from([1, 30]))
def test_every_plan_is_legal_and_ends_where_the_search_believed(players, data, seed, nodes):
    rules = data.draw(all_rules(players))
    for game in islice(playout(rules, seed), 0, 900, 7):
        if not game.result:
            for plan in best_plans(game, judge="planner", nodes=nodes):
                assert_comes_true(plan, game.copy())


def assert_comes_true(plan, game):
    seat = game.seat
    kind, hand, centre, piles, stock = plan.outcome
    *moves, last = plan.moves
    for move in moves:
        if game.apply(move):  # The hand ran out just as the route was done.
            assert (move, last, hand) == (moves[-1], "m", "")
    assert game.apply(last)
    events = [event[2:] for event in game.log]
    assert kind == (END if "end" in events else MAGAZINE if last == "m" else DRAW)
    assert (plan.value == WON) == bool(game.result and game.result.reason == "magazine")
    if plan.value != WON and "gather" not in events:
        drawn = sum(int(event[4:]) for event in events if event.startswith("draw"))
        view = game.view(seat)
        assert view.hand == hand or (drawn and not hand)
        reached = hand, view.centre, team_piles(view, seat), view.stock + drawn
        assert unlettered(reached) == unlettered((hand, centre, piles, stock))


@pytest.mark.parametrize("discard", ["many", "one"])
@settings(SEEDED, max_examples=25)
@given(st.text(st.sampled_from("259K"), min_size=1, max_size=5).map(ascending))
def test_every_layout_is_a_legal_end_of_the_turn(discard, hand):
    game = at(f"hand {hand} tables 3/T/-/-,-/-/-/-", players=2, stock="", discard=discard)
    for plan in best_plans(game, ALL, judge="planner"):
        assert_comes_true(plan, game.copy())


def test_transpositions_are_one_line():
    game = at("hand 37K centre 26 tables 8/-/-/-,-/-/-/-", players=2)
    lines = set(map(plays_of, best_plans(game, ALL, judge="planner")))
    assert sorted(lines) == ["", "h3", "h3 h7", "h3 h7 t0a", "h7", "h7 t0a"]


def test_a_table_of_tall_playable_piles_is_searched_within_the_nodes():
    tall = "/".join(["T98765432A", "98765432A", "8765432AA", "765432A2A"])
    game = at(f"hand 2345K tables {','.join([tall, '-/-/-/-'] * 4)}", players=8)
    cards = sum(map(len, team_piles(game.view(), 0)))
    [plan] = best_plans(game, 1, judge="planner")
    assert plan.nodes < 3 * 200 + cards
    assert_comes_true(plan, game)


def test_a_late_search_judges_little_and_still_plays():
    def best(game, time):
        return best_plans(Request.from_game(game, time=time), judge="planner")[0]

    game = at("hand 3459K centre 2 magazines 6:20,Q:20")
    assert best(game, 0).moves == ("h3", "h4", "h5", "m")
    opening = Game(Rules(), 3)
    assert best(opening, 0).nodes < best(opening, 10**9).nodes / 4
