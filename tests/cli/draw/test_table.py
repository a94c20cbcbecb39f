import re

import click
import pytest
from rich.cells import cell_len

from grabuge_cli.draw.table import draw_table, hands_seen
from grabuge_protocol import Game, Rules
from grabuge_protocol.record.reader import read_record
from grabuge_protocol.record.replay import steps
from tests.pages import ROOT
from tests.programs import command

FIXTURES = ROOT / "tests/protocol/fixtures"


def replay(name, *flags, status=0):
    done = command("grabuge", "replay", FIXTURES / name, *flags, status=status)
    return done.stderr if status else done.stdout


def states(name):
    record = read_record((FIXTURES / name).read_bytes(), name)
    return [Game(record.rules, record.seed), *(step.game for step in steps(record))]


def hands_drawn(text):
    return re.findall(r"^[ >] \d .{14}(\S+)", text, re.MULTILINE)


def test_eight_seats_and_tall_piles_fit_80_columns_with_every_card_shown():
    tall = "A23456789TJQK" * 9
    view = Game(Rules(8), 1).view()
    view = view._replace(tables=(("7", "", "98", tall),) * 8, centre="A" * 16)
    names = ["a name that is far too long", "牌" * 20] * 4
    lines = click.unstyle(draw_table(view, names, hands_seen(view), 0)).split("\n")
    assert max(map(cell_len, lines)) < 80
    first, second = (next(i for i, x in enumerate(lines) if x[2:4] == f"{s} ") for s in (0, 1))
    column = lines[first - 1].index("pile d")
    assert re.sub(r"\W", "", "".join(x[column:] for x in lines[first:second])) == tall[::-1]
    assert "[8]9" in lines[first]


@pytest.mark.parametrize("name", ["penalties.txt", "illegal.txt", "talk.txt"])
def test_the_story_and_the_table_number_moves_as_steps_does(name):
    games = states(name)
    total = len(games) - 1
    numbers = re.findall(r"^ *(\d+)  \S", replay(name), re.MULTILINE)
    assert numbers == [str(number) for number in range(1, total + 1)]
    for move in {0, total // 2, total}:
        table = replay(name, "--move", move)
        assert table.startswith(f"Move {move} of {total}:")
        assert hands_drawn(table) == [hand or "-" for hand in games[move].hands]
        assert ("Next:" in table) == (move < total)
    assert f"0 (the deal) to {total}" in replay(name, "--move", total + 1, status=2)


def test_one_seats_view_hides_the_other_hands():
    name = "eight-players.txt"
    hands = states(name)[20].hands
    shown = hands_drawn(replay(name, "--move", 20, "--seat", 3))
    assert shown == [(h if seat == 3 else "?" * len(h)) or "-" for seat, h in enumerate(hands)]
    turns = replay(name, "--seat", 3).split("\nTurn ")[1:]
    for turn in turns:
        seat, hand = re.match(r"\d+, seat (\d).*: hand (\S+),", turn).groups()
        assert ("?" in hand) == (seat != "3" and hand != "-")
        for drawer, cards in re.findall(r"(?:seat (\d) )?draws (\S+)", turn):
            assert ("?" in cards) == ((drawer or seat) != "3")
    assert len(turns) > 8


def test_a_seat_or_move_that_is_not_there_is_refused():
    assert "no seat 2" in replay("two-players.txt", "--seat", 2, status=2)
    assert "no move -1" in replay("two-players.txt", "--move", -1, status=2)
