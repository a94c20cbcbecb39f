"""Start-up, options, the wait for `readyok`, and the messages around a game."""

import pytest

from grabuge_protocol import GrabugeError, Option, Rules, parse_position
from grabuge_protocol.errors import FaultError
from grabuge_protocol.wire.clock import TimeControl, parse_time_control
from grabuge_protocol.wire.handshake import Handshake, receive_readyok
from grabuge_protocol.wire.messages import (
    NewGame,
    format_newgame,
    format_setoption,
    parse_gameover,
    parse_newgame,
)
from grabuge_protocol.wire.options import format_option
from grabuge_protocol.wire.reader import LineReader
from grabuge_protocol.wire.session import Session
from tests.protocol.positions import at

DECLARED = {
    "option name Bold type check default false": Option.check("Bold", False),
    "option name Depth type spin default 3 min -1 max 9": Option.spin("Depth", 3, -1, 9),
    "option name Heat type float default 0.5 min 0 max 1.5": Option.real("Heat", 0.5, 0, 1.5),
    "option name Mood type combo default a var a var b": Option.combo("Mood", "a", "b"),
    "option name Path type string default my  var min": Option.string("Path", "my  var min"),
    "option name Note type string default": Option.string("Note"),
}


def greeted(*lines):
    handshake = Handshake(LineReader())
    assert not handshake.receive("".join(f"{line}\n" for line in lines).encode())
    assert handshake.receive(b"grabugeok 1\n")
    return handshake


@pytest.mark.parametrize(
    "answer",
    [b"grabugeok\n", b"grabugeok 1\n", b"\xef\xbb\xbfgrabugeok\t1 \r\n", b"grabugeok 1 x\n"],
)
def test_grabugeok_alone_is_a_whole_handshake(answer):
    handshake = Handshake(LineReader())
    assert handshake.receive(answer)
    assert (handshake.name, handshake.author, handshake.options) == ("", "", {})


@pytest.mark.parametrize("version", [b"2", b"0", b"one"])
def test_another_version_is_refused(version):
    with pytest.raises(FaultError, match="the referee speaks 1"):
        Handshake(LineReader()).receive(b"grabugeok " + version + b"\n")


def test_an_id_is_the_rest_of_its_line_and_other_lines_are_ignored():
    handshake = greeted("id name Two  Words\x1b", "id author É", "id", "id options x", "GRABUGEOK")
    assert (handshake.name, handshake.author, handshake.options) == ("Two  Words\\x1b", "É", {})


def test_each_type_of_option_is_read_and_written():
    assert list(greeted(*DECLARED).options.values()) == list(DECLARED.values())
    assert [format_option(option).rstrip() for option in DECLARED.values()] == list(DECLARED)


@pytest.mark.parametrize(
    "line",
    [
        "option name Two Words type check default true",
        "option name X type button",
        "option name X type spin default many",
        "option name X type spin min 1 max 2",
        "option name X type check default maybe",
        "option name X type combo default a",
        "option name",
    ],
)
def test_a_malformed_option_is_set_aside(line):
    handshake = greeted(line)
    assert (handshake.options, handshake.malformed) == ({}, [line])


def test_values_are_sent_in_the_bots_own_spelling():
    wanted = {"bold": "On", "Depth": "+9", "Heat": "1", "MOOD": "B", "Path": "a b", "Note": ""}
    assert [format_setoption(*pair) for pair in greeted(*DECLARED).settings(wanted)] == [
        "setoption name Bold value true",
        "setoption name Depth value 9",
        "setoption name Heat value 1.0",
        "setoption name Mood value b",
        "setoption name Path value a b",
        "setoption name Note value",
    ]


@pytest.mark.parametrize(
    "wanted",
    [
        {"Width": "1"},
        {"Bold": "2"},
        {"Depth": "10"},
        {"Depth": "-2"},
        {"Depth": "1.5"},
        {"Heat": "nan"},
        {"Mood": "c"},
        {"Path": "a\nquit"},
    ],
)
def test_only_declared_options_with_valid_values_are_sent(wanted):
    with pytest.raises(GrabugeError, match=r"It declares Bold \(true or false\), Depth"):
        greeted(*DECLARED).settings(wanted)


@pytest.mark.parametrize("flood", [b"x" * 65_537, (b"x" * 1023 + b"\n") * 1025], ids=len)
def test_the_limits_hold_at_start_up_and_before_readyok(flood):
    with pytest.raises(FaultError):
        Handshake(LineReader()).receive(flood)
    with pytest.raises(FaultError):
        receive_readyok(LineReader(), flood)


def test_what_came_before_readyok_is_dropped_and_what_follows_is_kept():
    readers = [LineReader(), LineReader()]
    assert Handshake(readers[0]).receive(b"grabugeok\nsay early\n")
    assert not receive_readyok(readers[0], b"bestmove 1 h5\nready")
    assert receive_readyok(readers[0], b"ok\ninfo kept\n")
    session = Session(at("hand A5", players=2), readers=readers)
    session.request(5)
    assert session.receive(b"bestmove 1 hA\n")
    assert (session.game.log, session.replies.last().info) == (["0:hA"], ("kept",))


def test_lines_of_pairs_are_read_in_any_order_and_with_new_keys():
    start = NewGame(Rules(6, 3, "one", 9, "forfeit"), 5, 2, 2**31 - 1)
    assert parse_newgame(format_newgame(start).replace("newgame", "newgame jokers 2")) == start
    end = "gameover magazines 0,7 mood fine reason magazine result loss"
    assert parse_gameover(end) == ("loss", "magazine", (0, 7))
    view = parse_position(
        "position idle 1 wind north stock 0 hands 0,5 tables -/K9/-/-,-/-/-/-"
        " magazines -:0,4:20 centre - hand - phase play turn 3 seat 0"
    )
    assert (view.hand, view.tables[0][:2], view.magazines) == ("", ("", "K9"), (("", 0), ("4", 20)))


@pytest.mark.parametrize("parse", [parse_newgame, parse_gameover, parse_position])
@pytest.mark.parametrize("line", ["", "x seat one players two magazines 3"])
def test_a_broken_line_is_our_own_error(parse, line):
    with pytest.raises(GrabugeError):
        parse(line)


@pytest.mark.parametrize(
    ("text", "control"), [("10+0.1", (10_000, 100)), ("60+0", (60_000, 0)), ("0+0.001", (0, 1))]
)
def test_a_time_control_is_seconds_plus_seconds(text, control):
    assert parse_time_control(text) == control
    assert str(TimeControl(*control)) == text


@pytest.mark.parametrize("text", ["", "0", "0+0", "-1+1", "1+", "nan", "inf+1", "1+2+3", "1e9"])
def test_a_wrong_time_control_is_refused(text):
    with pytest.raises(GrabugeError, match="is not a time control"):
        parse_time_control(text)
