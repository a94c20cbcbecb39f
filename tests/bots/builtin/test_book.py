"""Each maxim decides a position, and its option switches it off."""

import pytest

from grabuge_bots import Request
from grabuge_bots.builtin.book import MAXIMS, BookBot
from grabuge_protocol.wire.position import format_position
from tests.protocol.positions import at

# maxim: the position, the reply with the maxim, and the reply without it
CASES = {
    "Runs": ("hand 67 tables -/8/-/-,-/-/-/-", "d7b d6b end", "d7a d6c end"),
    "HoldAce": ("hand A29 magazines Q:9,3:9", "d9a d2b end", "hA"),
    "AceLast": ("hand A9", "d9a end", "hA"),
    "Help": ("hand A magazines Q:9,2:9", "hA", "dAa end"),
    "Shed": ("hand 59", "d9a d5b end", "d9a end"),
    "HandFirst": ("hand 5K centre 4 tables 5/-/-/-,-/-/-/-", "h5", "t0a"),
    "OpenWay": ("hand 5K centre 4 magazines 7:9,Q:9 tables 65/-/-/-,-/-/-/-", "t0a", "h5"),
}


def reply(position, without=None, **settings):
    game = at(position, players=2, **settings)
    options = {maxim: maxim != without for maxim in MAXIMS}
    moves = BookBot().choose(Request.from_position(format_position(game.view()), options=options))
    return moves if isinstance(moves, str) else " ".join(moves)


@pytest.mark.parametrize("maxim", MAXIMS)
def test_a_maxim_is_followed_unless_it_is_switched_off(maxim):
    position, followed, ignored = CASES[maxim]
    assert (reply(position), reply(position, without=maxim)) == (followed, ignored)


def test_an_ace_is_played_when_the_team_can_build_past_the_opponents_card():
    assert reply("hand A239 magazines Q:9,3:9") == "hA"


def test_an_ace_is_played_when_it_leads_to_the_teams_own_magazine():
    assert reply("hand A9 magazines 2:9,4:9") == "hA"


def test_no_ace_is_held_back_once_the_stock_is_empty():
    assert reply("hand A29 magazines Q:9,3:9", stock="") == "hA"


def test_the_penalty_card_is_the_one_furthest_from_the_centre():
    assert reply("phase penalty hand 27Q centre T") == "p7"
