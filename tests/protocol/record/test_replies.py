"""Replies that are kept in runs come back one by one."""

from grabuge_protocol.wire.replies import Replies, Reply
from grabuge_protocol.wire.session import Session
from tests.protocol.positions import at


def test_each_reply_keeps_its_own_turn_time_and_notes():
    session = Session(at("hand A2345", players=2))
    for time, reply in [
        (9, b"info first\nbestmove 1 hA\n"),
        (9, b"bestmove 2 h2\n"),
        (8, b"bestmove 3 h3\n"),
        (8, b"say hello\nbestmove 4 d4a\n"),
        (8, b"bestmove 5 end\n"),
    ]:
        session.request(time)
        assert session.receive(reply)
    session.request(8)
    session.fault("timeout", "it was late")
    turn = session.game.turn - 1
    expected = [
        Reply(turn, 0, 9, ("hA",), ("first",)),
        Reply(turn, 0, 9, ("h2",)),
        Reply(turn, 0, 8, ("h3",)),
        Reply(turn, 0, 8, ("d4a",), (), "hello"),
        Reply(turn, 0, 8, ("end",)),
        Reply(turn + 1, 1, 8, ()),
    ]
    replies = session.replies
    assert len(replies.runs) == 4
    assert (list(replies), len(replies), replies.last()) == (expected, 6, expected[-1])
    assert replies == Replies(expected) != Replies(expected[1:])


def test_a_move_without_its_bestmove_is_no_reply():
    session = Session(at("hand A2345", players=2))
    session.request(9)
    assert not session.receive(b" hA\n")
    assert not session.replies and not session.game.log
