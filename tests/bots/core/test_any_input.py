"""Any position, weights file or judge gives a result or a clear error, and never a crash."""

from contextlib import suppress
from random import Random

import pytest

from grabuge_bots import Request, best_plans, play_out
from grabuge_bots.core.binding import CView
from grabuge_bots.core.review import events, lacks_route, review
from grabuge_bots.kit.judges import own_search, player_for
from grabuge_protocol import RANKS, Game, GrabugeError, Rules
from grabuge_protocol.game.cards import ascending
from grabuge_protocol.game.moves import MOVES
from grabuge_protocol.wire.replies import Replies, Reply
from tests.bots.core.networks import SHIPPED, save_random
from tests.protocol.playouts import recorded_game

EXTREMES = (0, 1, 254, 255, 256, 9999, 2**31 - 1, 2**31, 10**9 - 1, 10**30, -1, -(10**9) + 1)


def wild_position(rng):
    """A position that needs to add up to no pack of cards."""
    players, ranks = rng.choice([2, 4, 6, 8]), rng.choice([RANKS, "A", "A23", "AQK", RANKS[:7]])

    def cards(most):
        if rng.random() < 0.1:  # a run that plays off in order, again and again
            return (RANKS[::-1] * 20)[260 - rng.randint(0, most) :]
        return "".join(rng.choices(ranks, k=rng.randint(0, most)))

    def number(most):
        return rng.choice(EXTREMES) if rng.random() < 0.05 else rng.randint(0, most)

    tallest = rng.choice([2, 5, 120 // players])
    piles = [cards(tallest) for _ in range(4 * players)]
    if rng.random() < 0.2:
        piles = [""] * len(piles)
        piles[rng.randrange(len(piles))] = cards(260)
    tables = ",".join("/".join(x or "-" for x in piles[n : n + 4]) for n in range(0, len(piles), 4))
    seat, hand = rng.randrange(players), ascending(cards(5))
    hands = [len(hand) if n == seat else rng.randint(0, 5) for n in range(players)]
    centre = ascending(
        cards(rng.choice([3, 3, 20, 250])).replace("K", "", rng.choice([-1] * 9 + [0]))
    )
    magazines = ",".join(f"{rng.choice(RANKS)}:{1 + number(9)}" for _ in range(2))
    phase = rng.choice(["play"] * 4 + ["discard", "penalty"])
    line = (
        f"position seat {seat} turn {number(30)} phase {phase} hand {hand or '-'}"
        f" centre {centre or '-'} magazines {magazines} tables {tables}"
        f" hands {','.join(map(str, hands))} stock {number(20)} idle {number(players)}"
    )
    return line, Rules(players, discard=rng.choice(["many", "one"]), turn_limit=40)


def damaged(data, rng, alphabet=range(256)):
    data = bytearray(data)
    for _ in range(rng.randint(1, 3)):
        start = rng.randrange(len(data) + 1)
        data[start : start + rng.choice([0, 1, 1, 9])] = rng.choices(alphabet, k=rng.randint(0, 2))
    return bytes(data)


def test_any_position_that_makes_a_request_gives_legal_plans_or_an_error():
    rng, searched, finished = Random(0), 0, 0

    def noise(view, outcomes):
        return [rng.choice([0, 1, 1e308, -1e308, 1000]) for _ in outcomes]

    for _ in range(600):
        line, rules = wild_position(rng)
        judge = rng.choice(["planner", "expert", "master", SHIPPED["master"], noise])
        with suppress(GrabugeError):
            request = Request.from_position(line, rules, time=rng.choice([0, -5, 10**9, 10**400]))
            plans = best_plans(request, 3, judge=judge, nodes=rng.choice([1, 20, 300]))
            assert all(plan.moves[0] in request.legal for plan in plans), line
            moves, _ = own_search().reply(line, rules, player_for("planner", 9), 10**6)
            assert moves.split()[0] in request.legal
            if lacks_route(line, rules):
                assert all(plan.outcome.kind != "magazine" for plan in plans)
            searched += 1
            finished += bool(play_out(request.sample(), "planner", nodes=3))
    assert searched > 300
    assert finished > 150


def test_any_text_is_a_position_or_an_error():
    rng, read = Random(1), 0
    for _ in range(3000):
        line, rules = wild_position(rng)
        text = damaged(line.encode(), rng, b" ,/:-09AK\n\x7f").decode()
        with suppress(GrabugeError):
            own_search().plans(CView.parse(text, rules), player_for("master", 5), 1, 1000)
            read += 1
    assert read > 50


def test_any_script_is_replayed_or_refused():
    rng, reviewed, blank = Random(2), 0, recorded_game(Rules(turn_limit=1), 0)[0]
    for seed in range(150):
        game, words = Game(Rules(rng.choice([2, 8]), rng.choice([1, 60]), turn_limit=60), seed), []
        while not game.result and rng.random() < 0.995:
            move = rng.choice(game.legal_moves()[: rng.choice([1, 99])])
            words += [*rng.choice([["@"], ["@"], []]), move]
            game.apply(move)
        if seed % 2:
            words.insert(rng.randint(0, len(words)), rng.choice([*MOVES, "say @", "x" * 99, ""]))
        replies = Replies([Reply(1, 0, 0, tuple(words))])
        record = blank._replace(rules=game.rules, seed=seed, replies=replies)
        with suppress(GrabugeError):
            events(record)
        with suppress(GrabugeError):
            review(record, range(game.rules.players))
            reviewed += 1
    assert 75 <= reviewed < 150


@pytest.mark.parametrize("shape", [(1, 1, 1), (2, 128, 32), (2, 1024, 3), (1, 7, 1024)])
def test_the_largest_weights_of_any_shape_play(tmp_path, shape):
    path, rng = save_random(tmp_path / "large.npz", *shape, 32767), Random(3)
    assert play_out(Game(Rules(2, turn_limit=6), 1), path, nodes=5).turns == 6
    for _ in range(20):
        with suppress(GrabugeError):
            assert best_plans(Request.from_position(*wild_position(rng)), judge=path, nodes=5)


def test_a_damaged_weights_file_plays_or_is_refused(tmp_path):
    rng, game = Random(4), Game(Rules(2), 1)
    whole = save_random(tmp_path / "whole.npz", 1, 1, 1, 99).read_bytes()
    refused = 0
    for number in range(200):
        path = tmp_path / f"{number}.npz"
        path.write_bytes(damaged(whole, rng))
        try:
            best_plans(game, judge=path, nodes=1)
        except GrabugeError as error:
            refused += f"{path} holds no weights" in str(error)
    assert refused > 100


@pytest.mark.parametrize("error", [ZeroDivisionError, KeyboardInterrupt, GrabugeError])
@pytest.mark.parametrize("calls", [0, 1, 2])
def test_what_a_judge_raises_reaches_its_caller_and_spoils_no_later_search(error, calls):
    game, left = Game(Rules(), 1), iter(range(calls))
    before = best_plans(game)

    def judge(view, outcomes):
        if next(left, None) is None:
            raise error("from the judge")
        return [best_plans(game, 1)[0].value + len(each.piles[3]) for each in outcomes]

    with pytest.raises(error, match="from the judge"):
        best_plans(game, judge=judge)
    assert best_plans(game) == before
