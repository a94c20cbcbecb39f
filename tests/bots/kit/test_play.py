"""Games in one process, and requests made from a position."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from grabuge_bots import Bot, Option, Request, play_game
from grabuge_protocol import Game, GrabugeError, IllegalMoveError, Rules

POSITION = (
    "position seat 0 turn 7 phase play hand 337TK centre 26 magazines 8:17,4:20"
    " tables 9Q/-/-/-,-/-/-/-,K/7/-/-,2/-/9/- hands 5,3,4,5 stock 80 idle 0"
)


def first(request):
    return request.legal[0]


class Tuned(Bot):
    options = (Option.spin("Depth", 3, 1, 9), Option.check("Bold", False))

    def new_game(self, start):
        self.start = start

    def choose(self, request):
        assert request.view.seat == self.start.seat
        self.asked = request
        return first(request)

    def game_over(self, end):
        self.end = end


@pytest.mark.parametrize(("players", "seed"), [(2, 7), (6, 8)])
def test_a_game_in_one_process_is_the_referees_game(players, seed):
    command = [Path(sys.executable).with_name("grabuge"), "game", "random", "greedy", "--json"]
    flags = ["--players", str(players), "--seed", str(seed), "--time", "600"]
    refereed = json.loads(subprocess.run(command + flags, capture_output=True, check=True).stdout)
    result = play_game(["random", "greedy"], Rules(players=players), seed)
    assert (result.winner, list(result.magazines), result.turns) == tuple(
        refereed[key] for key in ("winner", "magazines", "turns")
    )


def test_each_seat_gets_its_hooks_options_and_clock():
    bots = [Tuned(), Tuned()]
    result = play_game(bots, seed=2, options=[{"depth": 5, "Bold": True}, {}], time=500, inc=7)
    assert [bot.asked.options for bot in bots] == [
        {"Depth": 5, "Bold": True},
        {"Depth": 3, "Bold": False},
    ]
    assert (bots[0].asked.time, bots[0].asked.inc) == (507, 7)
    assert bots[0].start.dealer == Game(Rules(players=2), 2).dealer
    assert bots[0].start.seed != bots[1].start.seed
    assert bots[result.winner].end == ("win", "magazine", result.magazines)
    assert bots[1 - result.winner].end.result == "loss"


def test_a_class_makes_a_bot_for_each_seat():
    assert play_game([Tuned, first], Rules(players=8)).reason == "magazine"


def test_moves_after_a_reply_stops_are_dropped():
    def eager(request):
        return "m h10" if "m" in request.legal else [first(request)]

    assert play_game([eager, eager], seed=3) == play_game([first, first], seed=3)


def test_the_other_seats_hear_a_turns_first_words_once():
    heard = []

    def choose(request):
        heard.extend((request.view.seat, *words) for words in request.heard)
        if request.view.turn == 1:
            request.say("one\ntwo é")
        return first(request)

    play_game([choose] * 4, seed=1)
    speaker = Game(Rules(), 1).seat
    assert sorted(heard) == [(seat, speaker, "one two") for seat in range(4) if seat != speaker]


def test_talk_can_forfeit_the_game():
    result = play_game([first, lambda request: request.say("") or "m"], Rules(talk="forfeit"))
    assert (result.winner, result.reason, result.offender % 2) == (0, "talk", 1)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [("end", "must discard one first"), ("h10", "not a move"), ([], "not a move")],
)
def test_a_bad_reply_names_the_seat_the_cause_and_the_position(reply, cause):
    with pytest.raises(IllegalMoveError, match=f"(?s)^seat 1 replied.*{cause}.*position seat 1"):
        play_game([first, lambda request: reply])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"bots": [first] * 3}, "players must be 2, 4, 6 or 8"),
        ({"bots": [first] * 4, "rules": Rules(players=6)}, "one for each of 6 seats"),
        ({"bots": [first, "nobody"]}, "no built-in bot is called"),
        ({"bots": [first, 3]}, "a bot is a subclass of Bot or a function"),
        ({"bots": [Tuned, first], "options": [{}]}, "options for each of the 2 bots"),
        ({"bots": [Tuned, first], "options": [{"Deep": 1}, {}]}, "It declares Depth"),
        ({"bots": [Tuned, first], "options": [{"Depth": 0}, {}]}, "from 1 up to 9"),
    ],
)
def test_wrong_arguments_name_the_cause(arguments, cause):
    with pytest.raises(GrabugeError, match=cause):
        play_game(**arguments)


def test_a_position_line_makes_a_request_even_if_its_cards_do_not_add_up():
    for line in (POSITION, POSITION.replace("stock 80", "stock 200")):
        request = Request.from_position(line, options=Tuned.options, time=50)
        assert request.legal[:4] == ["h3", "h7", "t2b", "d3a"]
        assert (request.options["Depth"], request.time, request.log) == (3, 50, [])
        assert request.sample().view() == request.view


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("seat 0", "seat 4", "no seat 4"),
        ("phase play", "phase nap", "phase must be"),
        ("337TK", "33710", "a card is one of"),
        ("337TK", "K337T", "ascending"),
        ("337TK", "337", "hands must give 3"),
        ("5,3,4,5", "5,3", "must each list 2 seats"),
        ("5,3,4,5", "5,3,4,6", "0 to 5 cards"),
        ("8:17", "-:0", "each magazine"),
        (" idle 0", "", "has no 'idle'"),
    ],
)
def test_a_wrong_position_names_the_cause(old, new, cause):
    with pytest.raises(GrabugeError, match=cause):
        Request.from_position(POSITION.replace(old, new))
