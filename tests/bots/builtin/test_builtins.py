"""What holds for every built-in bot."""

import hashlib
import subprocess
import sys

import pytest

from grabuge_bots import Bot, play_game
from grabuge_bots.builtin import BUILTINS, load_builtin
from grabuge_protocol import Rules

# Leagues keep a built-in's stored games until its revision changes. So if a hash changes, raise
# that bot's revision in BUILTINS, and add a line here. Never edit a line that was released.
PLAY = {
    ("random", 1): "44d274ca9530a03a",
    ("greedy", 1): "0de8a65aa3e7f255",
    ("book", 1): "8f64ab3abc1fe7a7",
    ("planner", 1): "d375f6e4a6c50ef5",
    ("expert", 1): "df22a2daa5057079",
    ("master", 1): "ee9ffa7ae9f08514",
}

TABLES = [
    Rules(2, turn_limit=60),
    Rules(4, turn_limit=40),
    Rules(6, 60, turn_limit=30),
    Rules(8, 8, turn_limit=30),
    Rules(2, 5, "one", 40),
    Rules(4, 1, "one", 40),
]
NO_CLOCK = 10**9
NEW_GAME = (
    "newgame players 4 seat 1 dealer 0 decks 3 magazine 20 discard many limit 1000"
    " talk penalty seed 1"
)


class Talker(Bot):
    """Plays like `greedy`, but confers in every third turn, and keeps the game's log."""

    def __init__(self):
        self.greedy = load_builtin("greedy")
        self.log = []

    def choose(self, request):
        if request.view.turn % 3 == 0:
            request.say("I hold a seven")
        self.log = request.log
        return self.greedy.choose(request)


@pytest.mark.parametrize("name", BUILTINS)
def test_play_changes_only_with_the_revision(name):
    games = []
    for seed, rules in enumerate(TABLES):
        talker = Talker()
        result = play_game([name, talker], rules, seed, time=NO_CLOCK)
        games.append(" ".join([*talker.log, str(result.magazines)]))
        assert not {f"{seat}:say" for seat in (0, 2, 4, 6)} & set(talker.log)
    assert any(":p" in game for game in games)
    digest = hashlib.sha256("\n".join(games).encode()).hexdigest()[:16]
    assert digest == PLAY[name, BUILTINS[name].revision]


@pytest.mark.parametrize("name", ["book", "planner", "expert", "master"])
@pytest.mark.parametrize("rules", [Rules(2, 60), Rules(8, 60), Rules(4, 10, "one")], ids=str)
def test_sensible_bots_finish_their_games_even_when_the_stock_runs_dry(name, rules):
    options = [{} if name == "book" else {"Nodes": 20}] * 2
    result = play_game([name, name], rules, 1, options=options, time=NO_CLOCK)
    assert result.reason == "magazine"


@pytest.mark.parametrize("name", ["planner", "expert", "master"])
def test_a_searching_bot_plays_a_legal_game_with_no_time_and_with_one_node(name):
    assert play_game([name, "random"], Rules(4, 5), time=0, inc=0).winner == 0
    assert play_game([name, "random"], Rules(4, 5), options=[{"Nodes": 1}, {}]).winner == 0


@pytest.mark.parametrize("option", load_builtin("planner").options[1:], ids=lambda o: o.name)
def test_each_weight_of_planner_changes_its_play(option):
    def log(value, seed):
        talker, options = Talker(), [{option.name: value}, {}]
        play_game(["planner", talker], Rules(2), seed, options=options, time=NO_CLOCK)
        return talker.log

    assert any(log(option.min, seed) != log(option.max, seed) for seed in range(20))


@pytest.mark.parametrize("name", BUILTINS)
def test_getting_ready_loads_nothing_slow(name):
    process = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "grabuge_bots.builtin", name],
        input=f"grabuge 1\n{NEW_GAME}\nisready\nquit\n",
        capture_output=True,
        text=True,
        check=True,
    )
    assert f"id name {name}\n" in process.stdout
    assert process.stdout.endswith("grabugeok 1\nreadyok\n")
    loaded = {line.split()[-1] for line in process.stderr.splitlines()}
    assert "grabuge_bots" in loaded
    assert not loaded & {"numpy", "click", "zipfile"}


WATCHED_CACHE = """
import os, sys
from grabuge_bots.builtin import main
from grabuge_protocol.game.moves import hand_moves

class Cards(str):
    def __del__(self, write=os.write):
        write(2, b"freed")

hand_moves(Cards("47"))
if sys.argv[1:]:
    sys.exit(main())
"""


@pytest.mark.parametrize(("arguments", "log"), [([], "freed"), (["planner"], "")])
def test_a_built_in_exits_without_freeing_its_caches(arguments, log):
    command = [sys.executable, "-c", WATCHED_CACHE, *arguments]
    process = subprocess.run(command, input="quit\n", capture_output=True, text=True, check=True)
    assert process.stderr == log
