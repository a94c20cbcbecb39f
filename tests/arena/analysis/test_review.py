"""The review of a game: every moment is held to the rules, and none is overlooked."""

from collections import Counter
from itertools import groupby
from random import Random

import pytest

from grabuge_arena.analysis.review import KINDS, review_game
from grabuge_bots.core import review
from grabuge_protocol import Game, Rules, read_record
from grabuge_protocol.record.replay import steps
from grabuge_protocol.wire.position import format_position
from tests.arena.analysis.brute_force import has_route, has_safe_stop
from tests.arena.web.stores import RECORDS
from tests.protocol.playouts import recorded_game


@pytest.fixture(scope="module")
def records():
    """Random games under every setting, with talk, penalties and forfeits."""
    rng = Random(1)
    return [
        recorded_game(
            Rules(
                players=rng.choice([2, 2, 4, 4, 6, 8]),
                magazine=rng.choice([1, 2, 20, 50]),
                discard=rng.choice(["many", "one"]),
                turn_limit=rng.randint(12, 26),
            ),
            seed,
            fault_rate=0.002,
        )[0]
        for seed in range(70)
    ]


def games_by_move(record):
    return [Game(record.rules, record.seed), *(step.game for step in steps(record))]


def assert_true(moment, record, games):
    before = games[moment.move]
    team = before.seat % 2
    assert moment.position == format_position(before.view())
    assert (moment.seat, moment.bot) == (before.seat, record.seats[before.seat].name)
    assert (moment.move, moment.position) in {(x.move, x.position) for x in record.decisions()}
    rest = [step for step in list(steps(record))[moment.move :] if step.reply.turn == before.turn]
    assert moment.played == tuple(step.move for step in rest)
    assert "m" not in moment.played

    other = before.copy()
    stops = [other.apply(move) for move in moment.instead]
    from_hand = Counter(move[1] for move in moment.instead if move[0] in "hpd" and move[1] != "e")
    assert not from_hand - Counter(before.hands[before.seat])
    if moment.kind == "route_left":
        assert stops == [False] * (len(stops) - 1) + [True]
        assert other.turn == before.turn + 1
        assert has_route(rest[-1].game, known="")
        assert not has_route(other, known="")
        left = rest[-1].game.copy()
        assert [move[0] for move in moment.route] == ["t"] * (len(moment.route) - 1) + ["m"]
        for move in ("decline",) * (left.phase == "penalty") + moment.route:
            left.apply(move)
    else:
        assert moment.instead.index("m") == len(moment.instead) - 1
        assert other.magazines[team] == before.magazines[team][1:]
        assert (moment.kind == "win_missed") == bool(other.result and other.result.winner == team)


def test_every_moment_is_legal_and_does_what_it_claims(records):
    kinds = Counter()
    for record in [*records, read_record((RECORDS / "penalties.txt").read_bytes())]:
        games = games_by_move(record)
        for moment in review_game(record).moments:
            assert_true(moment, record, games)
            kinds[moment.kind] += 1
            kinds["penalty"] += "phase penalty" in moment.position
    assert all(kinds[kind] >= 3 for kind in (*KINDS, "penalty")), kinds


def moments_by_brute_force(record):
    games, found = games_by_move(record), set()
    for _, requests in groupby(record.decisions(), lambda each: games[each.move].turn):
        requests = list(requests)
        last = requests[-1]
        after = games[last.move + len(last.reply)]
        if not last.reply or f"{last.seat}:end" not in after.log:
            continue
        route = stop = None
        for request in requests:
            game = games[request.move]
            if game.phase != "discard":
                route = request.move if has_route(game) else route
                stop = request.move if has_safe_stop(game) else stop
            if "m" in request.reply:
                route = stop = None
            if request is not last and "draw" in games[request.move + len(request.reply)].log[-1]:
                stop = None
        if route is not None:
            found.add((route, "missed"))
        if stop is not None and not after.result and has_route(after, known=""):
            found.add((stop, "left"))
    return found


def test_brute_force_finds_the_same_moments(records):
    for record in records[:30]:
        found = {(each.move, each.kind.split("_")[1]) for each in review_game(record).moments}
        assert found == moments_by_brute_force(record), record.seed


def test_the_counts_agree_with_the_game(records):
    for record in records:
        counts, moments = review_game(record)
        total, kinds = sum(counts.values(), Counter()), Counter(each.kind for each in moments)
        cards = sum(reply.moves.count("m") for reply in record.replies)
        assert total["turns"] == record.result.turns
        assert total["magazine_cards"] == cards == total["routes"] - total["routes_missed"]
        assert total["routes_missed"] == kinds["route_missed"] + kinds["win_missed"]
        assert total["wins_missed"] == kinds["win_missed"]
        assert total["routes_left"] == kinds["route_left"]
        won = record.result.reason == "magazine"
        assert total["winning_routes"] == kinds["win_missed"] + won

        kept = new_hands = 0
        for before, step in zip(games_by_move(record), steps(record), strict=False):
            seat, discards = before.seat, len(step.move) == 3 and step.move[0] == "d"
            if f"{seat}:end" in step.events:
                kept += len(before.hands[seat]) - discards
            elif any(event.startswith(f"{seat}:draw") for event in step.events):
                new_hands += 1
        assert (total["cards_kept"], total["new_hands"]) == (kept, new_hands)


def test_one_bots_review_is_its_part_of_the_whole(records):
    for record in records[:10]:
        whole, part = review_game(record), review_game(record, ["bot 1"])
        assert part.counts == {"bot 1": whole.counts["bot 1"]}
        assert part.moments == [each for each in whole.moments if each.bot == "bot 1"]


def test_a_search_that_gave_up_claims_nothing_and_is_counted(records, monkeypatch):
    full = [review_game(record).moments for record in records]
    monkeypatch.setattr(review, "_FIRST_NODES", 0)
    monkeypatch.setattr(review, "_NODES_A_TURN", 1)
    lost = 0
    for record, moments in zip(records, full, strict=True):
        counts, fewer = review_game(record)
        assert set(fewer) <= set(moments)
        undecided = sum(each["turns_undecided"] for each in counts.values())
        assert len(moments) - len(fewer) <= 2 * undecided
        lost += len(moments) - len(fewer)
    assert lost > 10
