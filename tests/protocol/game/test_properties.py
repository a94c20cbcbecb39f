"""What holds at every step of random games, at every table size and setting."""

from collections import Counter
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grabuge_protocol import RANKS, Game, IllegalMoveError, Rules, parse_position
from grabuge_protocol.record.reader import read_record
from grabuge_protocol.record.replay import steps, wire_lines
from grabuge_protocol.record.writer import format_record
from grabuge_protocol.wire.messages import format_opening
from grabuge_protocol.wire.position import format_position
from grabuge_protocol.wire.session import Session
from tests.protocol.playouts import (
    SEEDED,
    all_cards,
    all_rules,
    pick_move,
    playout,
    recorded_game,
    snapshot,
)

# Every move, in the order that the `legal` line promises.
MOVES = [
    "m",
    *(f"h{rank}" for rank in RANKS),
    *(f"t{seat}{pile}" for seat in range(8) for pile in "abcd"),
    *(f"d{rank}{pile}" for rank in RANKS for pile in "abcd"),
    "end",
    *(f"p{rank}" for rank in RANKS),
    "decline",
]


def at_every_table(examples):
    def decorate(test):
        test = given(data=st.data(), seed=st.integers(0, 2**128))(test)
        test = settings(SEEDED, max_examples=examples)(test)
        return pytest.mark.parametrize("players", [2, 4, 6, 8])(test)

    return decorate


def test_the_playouts_reach_the_rare_events():
    events = set()
    for seed in range(3):
        for magazine in (20, 60):
            *_, game = playout(Rules(6, magazine, turn_limit=120), seed)
            events.update(event[2:] for event in game.log)
    assert {"gather", "say", "decline", "hK"} <= events
    assert events & {"draw1", "draw2", "draw3", "draw4"}
    assert any(event[0] == "p" for event in events)


@at_every_table(15)
def test_cards_are_conserved_and_kept_in_order(players, data, seed):
    rules = data.draw(all_rules(players))
    pack, dealer = Counter(RANKS * 4 * rules.decks), Game(rules, seed).dealer
    for game in playout(rules, seed):
        assert all_cards(game) == pack
        assert game.dealer == dealer
        for cards in (*game.hands, game.centre):
            assert list(cards) == sorted(cards, key=RANKS.index)


@at_every_table(6)
def test_legal_is_exactly_what_the_game_accepts_and_a_refusal_changes_nothing(players, data, seed):
    for game in playout(data.draw(all_rules(players)), seed):
        before, twin, accepted = snapshot(game), game.copy(), []
        for move in MOVES:
            try:
                twin.apply(move)
            except IllegalMoveError:
                continue
            accepted.append(move)
            twin = game.copy()
        assert game.legal_moves() == accepted
        assert bool(accepted) != bool(game.result)
        assert snapshot(game) == snapshot(twin) == before


@at_every_table(10)
def test_a_copy_plays_the_same_game_and_a_reply_stops_where_the_log_says(players, data, seed):
    game, rng = Game(data.draw(all_rules(players)), seed), Random(seed)
    twin = game.copy()
    while not game.result:
        if rng.random() < 0.03 and game.rules.talk == "penalty":
            assert game.say() == twin.say()
        twin, start = twin.copy(), len(game.log)
        move = pick_move(game.legal_moves(), rng)
        stop = game.apply(move)
        assert twin.apply(move) == stop
        assert (snapshot(twin), twin.log) == (snapshot(game), game.log[start:])
        assert stop == (move == "m" or any(e[2:] == "end" or "draw" in e for e in twin.log))


@at_every_table(10)
def test_hidden_cards_never_change_what_a_seat_is_sent(players, data, seed):
    rng = Random(seed)
    for game in playout(data.draw(all_rules(players)), seed):
        if game.result or rng.random() < 0.8:
            continue
        places = [*game.hands, *(cards[1:] for cards in game.magazines), game.stock]
        places[game.seat] = ""
        hidden = list("".join(places))
        rng.shuffle(hidden)
        *hands, even, odd, stock = ("".join(hidden.pop() for _ in cards) for cards in places)
        hands[game.seat] = game.hands[game.seat]
        magazines = [game.magazines[0][0] + even, game.magazines[1][0] + odd]
        other = Game.from_view(
            game.rules, game.view(), hands=hands, magazines=magazines, stock=stock, seed=seed + 1
        )
        one, two = Session(game.copy()), Session(other)
        assert format_opening(game, game.seat, 1) == format_opening(other, game.seat, 1)
        assert one.request(5) == two.request(5)
        # The next request too, unless the move shows a new card or ends the turn.
        move = rng.choice(game.legal_moves())
        for session in (one, two):
            session.play([move])
        if move != "end" and one.game.log == two.game.log == [f"{game.seat}:{move}"]:
            assert one.request(5) == two.request(5)


@at_every_table(10)
def test_a_position_line_reads_back_as_its_view(players, data, seed):
    for game in playout(data.draw(all_rules(players)), seed):
        view = game.view()
        assert parse_position(format_position(view)) == view


@at_every_table(10)
def test_every_request_shows_the_movers_view_and_legal_moves(players, data, seed):
    game, rng = Game(data.draw(all_rules(players)), seed), Random(seed)
    session = Session(game)
    while not game.result:
        *_, position, legal, _ = session.request(0).decode().splitlines()
        assert position == format_position(game.view())
        assert legal.split()[1:] == game.legal_moves()
        if rng.random() < 0.05 and session.say("hello"):
            break
        trial, moves = game.copy(), []
        while not moves or rng.random() < 0.5:
            moves.append(rng.choice(trial.legal_moves()[: rng.choice([1, 30])]))
            if trial.apply(moves[-1]):
                break
        session.play(moves)


@at_every_table(12)
def test_a_record_replays_to_the_same_result_and_the_same_wire(players, data, seed):
    rules, fault_rate = data.draw(all_rules(players)), data.draw(st.sampled_from([0, 0.01]))
    record, sent = recorded_game(rules, seed, fault_rate)
    assert read_record(format_record(record).encode()) == record
    *_, last = steps(record)
    assert tuple(map(len, last.game.magazines)) == record.result.magazines
    assert record.result.offender is not None or last.game.result == record.result
    seat = data.draw(st.integers(0, players - 1))
    replayed = b"".join(wire_lines(record, seat))
    assert replayed.removesuffix(b"quit\n") == b"grabuge 1\n" + sent[seat]


@at_every_table(8)
def test_each_seat_is_told_the_whole_log_once(players, data, seed):
    record, sent = recorded_game(data.draw(all_rules(players)), seed)
    log = [event for step in steps(record) for event in step.events]
    for data in sent:
        lines = [line.split(" ") for line in data.decode().split("\n")]
        assert [event for word, *rest in lines if word == "seen" for event in rest] == log
        ids = [rest[1] for word, *rest in lines if word == "go"]
        assert ids == [str(number) for number in range(1, len(ids) + 1)]
