"""Conversations within a game, line by line, as PROTOCOL.md describes them."""

import pytest

from grabuge_protocol import Game, Rules
from grabuge_protocol.wire.messages import format_opening
from grabuge_protocol.wire.session import MAX_INFO_PER_SEAT, Session
from tests.protocol.positions import at


def asked(position, **settings):
    """A session whose first request is open."""
    session = Session(at(position, **settings))
    session.request(1000)
    return session


def lines(data):
    assert data.endswith(b"\n")
    return data.decode().split("\n")[:-1]


def made(session):
    return " ".join(session.replies.last().moves)


def test_a_game_opens_with_its_settings_and_isready():
    game = Game(Rules(8, 7, "one", 50, "forfeit"), 1)
    assert lines(format_opening(game, 5, 1804289383)) == [
        f"newgame players 8 seat 5 dealer {game.dealer} decks 4 magazine 7 discard one limit 50"
        " talk forfeit seed 1804289383",
        "isready",
    ]


def test_a_request_is_position_legal_and_go():
    position = (
        "seat 0 turn 7 phase play hand 337TK centre 26 magazines 8:17,4:20"
        " tables 9Q/-/-/-,-/-/-/-,K/7/-/-,2/-/9/- hands 5,3,4,5 stock 80 idle 0"
    )
    assert lines(Session(at(position, stock="5" * 80)).request(9800)) == [
        f"position {position}",
        "legal h3 h7 t2b d3a d3b d3c d3d d7a d7b d7c d7d dTa dTb dTc dTd dKa dKb dKc dKd",
        "go id 1 time 9800 inc 100",
    ]


def test_a_dash_stands_for_nothing_and_a_single_legal_move_is_still_asked_for():
    assert lines(Session(at("hand -", players=2, stock="")).request(0)) == [
        "position seat 0 turn 1 phase play hand - centre - magazines Q:20,Q:20"
        " tables -/-/-/-,-/-/-/- hands 0,5 stock 0 idle 0",
        "legal end",
        "go id 1 time 0 inc 100",
    ]


def test_seen_is_the_log_since_the_seats_last_and_ids_count_each_seats_requests():
    session = asked("hand A5 magazines 2:9,Q:9 tables 3/-/-/-,-/-/-/-", players=2)
    for reply, seen, request_id in [
        ("1 hA m", "0:hA 0:m2", 2),
        ("2 t0a d5b", "0:hA 0:m2 0:t0a3 0:d5b 0:draw5 0:end", 1),
        ("1 d9a", "1:d9a", 2),
        ("2 end", "0:t0a3 0:d5b 0:draw5 0:end 1:d9a 1:end", 3),
    ]:
        assert session.receive(f"bestmove {reply}\n".encode())
        first, _, _, go = lines(session.request(5))
        assert (first, go) == (f"seen {seen}", f"go id {request_id} time 5 inc 100")


@pytest.mark.parametrize(
    ("position", "reply", "moves"),
    [
        ("hand A25", "hA h2", "hA h2"),
        ("hand A25 magazines 2:9,Q:9", "hA m h2 nonsense", "hA m"),
        ("hand A", "hA h2 h10", "hA"),
        ("hand 57", "d5a d7a end", "d5a d7a"),
        ("hand 57", "d5a end d9a end", "d5a end"),
        ("hand 5K centre Q", "hK d5a", "hK d5a"),
        ("hand A57 phase penalty", "p5 hA", "p5 hA"),
        ("hand A57 phase penalty", "decline hA", "decline hA"),
        ("hand 5 phase penalty", "p5 d2a", "p5"),
    ],
)
def test_a_reply_stops_at_a_new_card_or_the_turns_end_and_the_rest_is_unread(
    position, reply, moves
):
    session = asked(position)
    assert session.receive(f"bestmove 1 {reply}\n".encode())
    assert (made(session), session.game.result) == (moves, None)


def test_an_empty_stock_is_no_draw_and_does_not_stop_a_reply():
    session = asked("hand A", stock="")
    session.receive(b"bestmove 1 hA end\n")
    assert session.game.log == ["0:hA", "0:end"]


@pytest.mark.parametrize(
    "reply",
    [
        b"bestmove 1 hA h2\r\n",
        b"bestmove\t1\thA\th2\n",
        b"  bestmove   1  hA \t h2  \n",
        b"\n\r\n \t\nbestmove 1 hA h2\n",
        b"\xef\xbb\xbfbestmove 1 hA h2\n",
        b"\xff\xfe\x00 debug\ninfo \xc3\nbestmove 1 hA h2\n",
        b"BESTMOVE 1 h5\nbestmoves 1 h5\nreadyok\ngrabugeok 1\nbestmove 1 hA h2\n",
    ],
)
def test_untidy_output_and_unknown_lines_are_accepted_whole_or_byte_by_byte(reply):
    whole, trickled = asked("hand A25"), asked("hand A25")
    assert whole.receive(reply)
    closed = [trickled.receive(bytes([byte])) for byte in reply]
    assert closed == [False] * (len(reply) - 1) + [True]
    assert made(whole) == made(trickled) == "hA h2"


@pytest.mark.parametrize(
    ("reply", "reason", "cause"),
    [
        ("1 h5", "illegal", '"h5" is not legal, because no centre pile shows a 4. Legal: hA dAa'),
        ("1 hA hA", "illegal", "the hand holds no A (after hA). Legal: d5a"),
        ("1 t7a", "illegal", "there is no seat 7"),
        ("1 decline", "illegal", "no penalty is on offer"),
        ("1 m8", "protocol", '"m8" is not a move'),
        ("1 hA h10", "protocol", '"h10" is not a move'),
        ("1 ha", "protocol", '"ha" is not a move'),
        ("1 hA\u00a0d5a", "protocol", "is not a move"),
        ("1 \x1b[2J", "protocol", '"\\x1b[2J" is not a move'),
        ("1", "protocol", "names no move"),
        ("", "protocol", "does not repeat the request's id, 1"),
        ("hA", "protocol", 'A reply looks like "bestmove 1 hA"'),
        ("2 hA", "protocol", "does not repeat the request's id, 1"),
        ("01 hA", "protocol", "does not repeat the request's id, 1"),
    ],
)
def test_a_bad_reply_loses_for_the_movers_team_and_says_why(reply, reason, cause):
    session = asked("seat 2 hand A5")
    assert session.receive(f"bestmove {reply}\n".encode())
    assert session.game.result[:3] == (1, reason, 2)
    assert cause in session.cause


def test_a_doubled_reply_has_the_wrong_id_at_that_seats_next_request():
    session = asked("hand 5", players=2)
    session.receive(b"bestmove 1 d5a\nbestmove 1 d5a\n")
    session.request(5)
    assert session.receive(b"bestmove 1 d9a end\n")
    assert not session.game.result
    session.request(5)
    assert session.receive(b"bestmove 2 d2a\n")
    assert session.game.result[:3] == (1, "protocol", 0)
    assert "second or late answer" in session.cause


def test_output_after_bestmove_counts_toward_the_next_request():
    session = asked("hand A5")
    session.receive(b"bestmove 1 hA\ninfo later\nsay la")
    assert session.game.log == ["0:hA"]
    session.request(5)
    session.receive(b"te\nbestmove 2 d5a\n")
    assert [(reply.info, reply.say) for reply in session.replies] == [
        ((), None),
        (("later",), "late"),
    ]


def test_info_is_kept_as_safe_text_and_no_other_seat_sees_it():
    session = asked("hand 5")
    session.receive("info é \x1b[1m\u2028x\ninfo\ninfo ".encode() + b"\xff\nbestmove 1 d5a\n")
    assert session.replies.last().info == ("é \\x1b[1m\\u2028x", "", "\ufffd")
    quiet = asked("hand 5")
    quiet.receive(b"bestmove 1 d5a\n")
    assert session.request(5) == quiet.request(5)


def test_a_record_keeps_a_bounded_amount_of_info():
    session = asked("hand 5")
    session.receive((b"info " + b"x" * 5000 + b"\n") * 150 + b"bestmove 1 d5a\n")
    info = session.replies.last().info
    assert set(info) == {"x" * 1000}
    assert len(info) == pytest.approx(MAX_INFO_PER_SEAT / 1000, abs=1)
    assert not session.game.result


def test_a_say_precedes_the_moves_and_every_other_seat_hears_it_once():
    session = asked("hand A5", discard="one")
    session.receive(b"say I hold a five\nsay unheard\nbestmove 1 hA\n")
    assert lines(session.request(5))[0] == "seen 0:say 0:hA"
    session.receive(b"say unheard too\nbestmove 2 d5a\n")
    for reply in (b"say\nbestmove 1 decline\n", b"bestmove 2 d9a\n"):
        request = lines(session.request(5))
        assert request[0] == (
            "heard 0 I hold a five" if b"say" in reply else "seen 1:say 1:decline"
        )
        session.receive(reply)
    request = lines(session.request(5))
    assert request[:2] == ["heard 0 I hold a five", "heard 1"]
    assert [line.split()[0] for line in request[2:]] == ["seen", "position", "legal", "go"]


@pytest.mark.parametrize(
    ("said", "heard"),
    [
        ("a\u2028go id 9\x85\x1b\x7fé!", "heard 0 ago id 9!"),
        ("a\rquit", "heard 0 aquit"),
        ("x" * 300, "heard 0 " + "x" * 200),
        ("é", "heard 0"),
    ],
)
def test_only_200_characters_of_printable_ascii_are_passed_on(said, heard):
    session = asked("hand 5", players=2)
    session.receive(f"say {said}\nbestmove 1 d5a\n".encode())
    assert lines(session.request(5))[0] == heard


def test_under_talk_forfeit_a_say_closes_the_request_before_its_moves():
    session = asked("hand 5 magazines A:1,Q:9", talk="forfeit")
    assert session.receive(b"say oops\nbestmove 1 m\n")
    assert session.game.result[:3] == (1, "talk", 0)
    assert lines(session.closing(1)) == [
        "seen 0:say",
        "gameover result win reason talk magazines 1,9",
    ]


def test_each_seat_gets_the_rest_of_its_log_and_its_own_teams_result():
    session = asked("hand A5 magazines 2:1,Q:7")
    session.receive(b"bestmove 1 hA\n")
    session.request(5)
    session.receive(b"bestmove 2 m\n")
    ending = "gameover result {} reason magazine magazines 0,7"
    assert lines(session.closing(0)) == ["seen 0:m2", ending.format("win")]
    assert lines(session.closing(2)) == ["seen 0:hA 0:m2", ending.format("win")]
    assert lines(session.closing(3)) == ["seen 0:hA 0:m2", ending.format("loss")]


def test_equal_magazines_at_the_limit_are_a_draw_for_all():
    session = asked("hand 5", turn_limit=1)
    session.receive(b"bestmove 1 d5a\n")
    endings = {lines(session.closing(seat))[-1] for seat in range(4)}
    assert endings == {"gameover result draw reason limit magazines 20,20"}


@pytest.mark.parametrize("reason", ["timeout", "crash"])
def test_the_callers_faults_are_charged_to_the_seat_that_was_asked(reason):
    session = asked("seat 1 hand 5")
    assert not session.receive(b"info thinking\nbestmove 1 d5")
    session.fault(reason, "it\nstopped")
    assert session.game.result[:3] == (0, reason, 1)
    assert (session.cause, session.replies.last().info) == ("it\\nstopped", ("thinking",))
    assert lines(session.closing(1)) == [f"gameover result loss reason {reason} magazines 20,20"]


@pytest.mark.parametrize("ending", [b"\n", b"\r\n"])
@pytest.mark.parametrize(("size", "reason"), [(65_536, None), (65_537, "protocol")])
def test_a_line_may_have_65536_bytes(size, reason, ending):
    session = asked("hand A5")
    assert session.receive(b"bestmove 1 hA".ljust(size) + ending)
    assert (session.game.result and session.game.result.reason) == reason


def test_an_endless_line_is_a_fault_before_it_ends():
    session = asked("hand A5")
    assert not session.receive(b"x" * 65_536)
    assert session.receive(b"x")
    assert "over 65,536 bytes" in session.cause


def test_each_request_may_have_one_mebibyte_of_output():
    def flood(reply, size):
        return (b"x" * 1023 + b"\n") * 1023 + reply.ljust(size - 1023 * 1024 - 1) + b"\n"

    session = asked("hand A235")
    for reply in (b"bestmove 1 hA", b"bestmove 2 h2"):
        assert session.receive(flood(reply, 2**20))
        assert not session.game.result
        session.request(5)
    assert session.receive(flood(b"bestmove 3 h3", 2**20 + 1))
    assert session.game.result.reason == "protocol"
    assert "over 1 MiB" in session.cause
