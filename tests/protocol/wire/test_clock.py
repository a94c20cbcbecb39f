"""Reading and writing the two kinds of clock."""

import pytest

from grabuge_protocol import GrabugeError
from grabuge_protocol.wire.clock import TimeControl, TurnTime, parse_time_control


@pytest.mark.parametrize(
    ("text", "clock", "shown"),
    [
        ("10+0.1", TimeControl(10_000, 100), "10+0.1"),
        ("60", TimeControl(60_000, 0), "60+0"),
        ("0 + .5", TimeControl(0, 500), "0+0.5"),
        ("0.2/turn", TurnTime(200), "0.2/turn"),
        ("10 / turn", TurnTime(10_000), "10/turn"),
    ],
)
def test_a_clock_is_read_and_written(text, clock, shown):
    assert (parse_time_control(text), str(clock)) == (clock, shown)
    assert parse_time_control(shown) == clock


@pytest.mark.parametrize(
    "text", ["", "0", "0+0", "0.0001/turn", "-1/turn", "nan/turn", "1/", "1/move", "1+1/turn", "1+"]
)
def test_any_other_text_is_refused_with_both_forms(text):
    with pytest.raises(GrabugeError, match=r"10\+0.1.*0.2/turn"):
        parse_time_control(text)
