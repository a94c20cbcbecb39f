"""What a record tells of each request: the figures that the bot reported, and its time."""

from pathlib import Path

import pytest

from grabuge_protocol import Game, Rules, read_record
from grabuge_protocol.record.metrics import MAX_METRICS, game_metrics, read_metrics
from grabuge_protocol.wire.replies import Replies, Reply
from grabuge_protocol.wire.session import MAX_INFO_LINE, Session

CLOCKS = (Path(__file__).parents[1] / "fixtures" / "clocks.txt").read_text()


@pytest.mark.parametrize(
    ("info", "figures"),
    [
        (
            ["metric nodes 72 value -.5", "metric rate 1E3"],
            {"nodes": 72, "value": -0.5, "rate": 1e3},
        ),
        (["metric depth 1", "metric depth 2"], {"depth": 2}),
        (["metric a nan b inf c 1e999 d 1_0 e 1,5 f 3 g"], {"f": 3}),
        (["nodes 72", "metrics nodes 72", "", f"metric {'n' * 41} 1"], {}),
    ],
)
def test_only_names_with_plain_numbers_are_figures(info, figures):
    assert read_metrics(info) == figures


def test_a_bots_seats_are_averaged_together_over_the_requests_that_reported():
    notes = [(0, "metric n 1"), (1, "thinking"), (2, "metric n 4"), (0, "thinking")]
    replies = Replies(Reply(1, seat, 0, (), (text,)) for seat, text in notes)
    [(bot, metrics)] = game_metrics(replies, "abab").items()
    assert (bot, metrics["n"].to_dict()) == ("a", {"mean": 2.5, "max": 4, "count": 2})


def test_a_bot_has_only_so_many_names():
    replies = Replies(Reply(1, 0, 0, (), (f"metric n{n} 1",)) for n in range(100))
    assert len(game_metrics(replies, "ab")["a"]) == MAX_METRICS


def test_other_info_crowds_out_no_figure_and_no_number_is_cut_short():
    session = Session(Game(Rules(), 1))
    session.request(5)
    for _ in range(100):
        session.note("x" * MAX_INFO_LINE)
    session.note("metric kept 1".ljust(MAX_INFO_LINE - len("cut 12")) + "cut 12345")
    session.play(session.game.legal_moves()[:1])
    assert read_metrics(session.replies.last().info) == {"kept": 1}


def test_a_decision_has_its_time_wherever_the_record_shows_it():
    decisions = read_record(CLOCKS).decisions()
    assert [each.spent for each in decisions[:5]] == [11, 8, 7, 4, 2]  # The turn took 32.
    assert decisions[0].metrics == {"legal": 21}
    *running, last = (each for each in decisions if each.seat == 1)
    turns = len({each.position.split()[4] for each in (*running, last)})
    assert sum(each.spent for each in running) == 10_000 + 100 * turns - last.time
    assert last.spent is None

    overdrawn = read_record(CLOCKS.replace("@170 dKa\nspent 32", "@0 dKa\nspent 232"))
    assert [each.spent for each in overdrawn.decisions()[:5]] == [11, 8, 7, None, None]
