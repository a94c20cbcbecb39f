"""Seeded random games, at every table size and setting, for property tests."""

from collections import Counter
from random import Random

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

from grabuge_protocol import RANKS, Game, Rules
from grabuge_protocol.record.model import Record, Seat
from grabuge_protocol.wire.clock import TimeControl
from grabuge_protocol.wire.messages import format_opening
from grabuge_protocol.wire.session import Session

SEEDED = settings(
    derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)


def all_rules(players):
    """Any settings, with big magazines often: they run the stock dry and lead to gathers."""
    return st.builds(
        Rules,
        players=st.just(players),
        magazine=st.sampled_from([20, 60, 1]) | st.integers(1, 60),
        discard=st.sampled_from(["many", "one"]),
        turn_limit=st.sampled_from([70, 120]) | st.integers(1, 70),
        talk=st.sampled_from(["penalty", "penalty", "forfeit"]),
    )


def pick_move(legal, rng):
    """Any move, but often the first, since pure chance rarely builds as far as a king."""
    return legal[0] if rng.random() < 0.6 else rng.choice(legal)


def playout(rules, seed):
    """One game, given again before each of its moves."""
    game, rng = Game(rules, seed), Random(seed)
    while not game.result:
        yield game
        if rng.random() < 0.02:
            game.say()
        if not game.result:
            game.apply(pick_move(game.legal_moves(), rng))
    yield game


def all_cards(game):
    """Every card in a game, wherever it is."""
    centre = [RANKS[: RANKS.index(top) + 1] for top in game.centre]
    piles = [pile for table in game.tables for pile in table]
    return Counter("".join([*game.hands, *game.magazines, game.stock, *centre, *piles]))


def snapshot(game):
    """All of a game's public attributes, as values that won't change with it."""
    return game.view(), tuple(game.hands), tuple(game.magazines), game.stock, game.result


def recorded_game(rules, seed, fault_rate=0.0):
    """Play through a Session. Gives the record, and all that each seat was sent in the game."""
    session, rng = Session(Game(rules, seed)), Random(seed)
    game = session.game
    seats = tuple(Seat(f"bot {seat}", 1000 + seat) for seat in range(rules.players))
    sent = [format_opening(game, seat, player.seed) for seat, player in enumerate(seats)]
    while not game.result:
        request = session.request(rng.randrange(20_000))
        sent[game.seat] += request
        request_id = request.split()[-5].decode()
        reply = rng.choice([""] * 30 + ["info é\x1b[0m\tx\n", "info\n", "say a  b\n", "say\n"])
        twin, moves = game.copy(), []
        while not moves or rng.random() < 0.7:
            moves.append(pick_move(twin.legal_moves(), rng))
            if twin.apply(moves[-1]):
                break
        if rng.random() < fault_rate:
            moves[-1] = rng.choice(["t7d", "h10"])
        if rng.random() < fault_rate:
            if not session.receive(reply.encode()):
                session.fault("timeout", "it was late")
        else:
            assert session.receive(f"{reply}bestmove {request_id} {' '.join(moves)}\n".encode())
    sent = [lines + session.closing(seat) for seat, lines in enumerate(sent)]
    replies, clocks = session.replies, (TimeControl(),) * rules.players
    return Record("g", "d", rules, clocks, seed, seats, replies, game.result, session.cause), sent
