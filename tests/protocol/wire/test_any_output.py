"""Whatever a bot writes, in whatever pieces, ends in a result or in one of our own errors."""

from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from grabuge_protocol import GrabugeError, Rules
from grabuge_protocol.errors import FaultError
from grabuge_protocol.game.state import Game
from grabuge_protocol.record.model import Record, Seat
from grabuge_protocol.record.reader import read_record
from grabuge_protocol.record.writer import format_record
from grabuge_protocol.wire.clock import TimeControl
from grabuge_protocol.wire.handshake import Handshake, receive_readyok
from grabuge_protocol.wire.reader import LineReader
from grabuge_protocol.wire.session import Session
from tests.protocol.playouts import SEEDED

WORDS = (
    "1 2 m end hA d5a t0a decline name author type default min max var check spin float combo"
    " string true nan 1e999 ٣ ² @ # \ufeff \0 \x1b"
)
SEPARATORS = ["\t", "\r", "\x0b", "\x1c", "\x85", "\u2028", "\u00a0"]
ODD_TEXT = st.sampled_from([word.encode() for word in (*WORDS.split(), *SEPARATORS)])
TOKENS = ODD_TEXT | st.binary(max_size=6) | st.just(b"9" * 5000) | st.just(b"x" * 65_530)


def output(*first_words):
    """Bytes that are often nearly right, since pure noise would all be ignored."""
    line = st.builds(
        lambda word, tokens: b" ".join([word.encode(), *tokens]),
        st.sampled_from(first_words),
        st.lists(TOKENS, max_size=7),
    )
    return st.lists(line | st.binary(max_size=40), max_size=8).map(b"\n".join)


def pieces(data, cuts):
    points = sorted(cut % (len(data) + 1) for cut in cuts)
    return [data[start:stop] for start, stop in pairwise([0, *points, len(data)])]


CUTS = st.lists(st.integers(0, 2**20), max_size=12)


def play_out(chunks, talk):
    """Give the chunks to the first mover for as long as it has the turn. Then it is late."""
    game = Game(Rules(talk=talk), 3)
    session, seat = Session(game), game.seat
    session.request(5)
    for chunk in chunks:
        while not game.result and game.seat == seat and session.receive(chunk):
            chunk = b""
            if not game.result:
                session.request(5)
    if not game.result:
        session.fault("timeout", "it was late")
    seats, replies = (Seat("bot", 0),) * 4, session.replies
    clocks = (TimeControl(),) * 4
    return Record("g", "d", game.rules, clocks, 3, seats, replies, game.result, session.cause)


FIRST_MOVE = Game(Rules(), 3).legal_moves()[0]


@settings(SEEDED, max_examples=300)
@given(
    output("bestmove", "bestmove 1", f"bestmove 1 {FIRST_MOVE}", "bestmove 2", "info", "say"),
    CUTS,
    st.sampled_from(["penalty", "forfeit"]),
)
def test_any_reply_gives_the_same_readable_record_in_any_pieces(data, cuts, talk):
    record = play_out([data], talk)
    assert play_out(pieces(data, cuts), talk) == record
    text = format_record(record)
    assert text.replace("\n", "").isprintable()
    assert read_record(text.encode()) == record


def shake_hands(chunks):
    handshake = Handshake(LineReader())
    try:
        outcome = any(handshake.receive(chunk) for chunk in chunks)
    except FaultError as fault:
        outcome = fault.cause
    for name in handshake.options:
        for value in ("1", "true", ""):
            try:
                assert len(handshake.settings({name: value})) == 1
            except GrabugeError as error:
                assert str(error).isprintable()
    return outcome, handshake.name, handshake.author, repr(handshake.options)


OPTIONS = [f"option name X type {kind} default" for kind in ("spin", "float", "combo", "string")]


@settings(SEEDED, max_examples=300)
@given(output("id", "id name", "option", "grabugeok", *OPTIONS), CUTS)
def test_any_handshake_ends_the_same_in_any_pieces(data, cuts):
    assert shake_hands(pieces(data, cuts)) == shake_hands([data])


@settings(SEEDED, max_examples=100)
@given(output("readyok", "bestmove"), CUTS)
def test_any_wait_for_readyok_ends_the_same_in_any_pieces(data, cuts):
    def wait(chunks):
        reader = LineReader()
        try:
            return any(receive_readyok(reader, chunk) for chunk in chunks)
        except FaultError as fault:
            return fault.cause

    assert wait(pieces(data, cuts)) == wait([data])
