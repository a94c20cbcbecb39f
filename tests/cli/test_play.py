import contextlib
import os
import pty
import re
import select
import shlex
import subprocess
import sys

import psutil
import pytest

from grabuge_cli.person.typed import parse_moves
from grabuge_protocol import GrabugeError
from grabuge_protocol.record.reader import read_record
from tests.league_folder import PROMPTLY
from tests.pages import ROOT
from tests.programs import command

pytestmark = pytest.mark.slow


class Terminal:
    """`grabuge play` with a pseudo-terminal of its own."""

    def __init__(self, *arguments, **env):
        self.screen = ""
        self.master, slave = pty.openpty()
        # Opening the terminal makes it the new session's own, so that Ctrl-C is a signal.
        script = 'exec grabuge play "$@" <"$0" >"$0" 2>&1'
        self.process = subprocess.Popen(
            ["sh", "-c", script, os.ttyname(slave), *map(str, arguments)],
            env={**os.environ, "TERM": "xterm", "NO_COLOR": "", **env},
            start_new_session=True,
            stdin=slave,
        )
        os.close(slave)

    def type(self, keys=""):
        """Gives what is shown up to the next prompt, or to the end."""
        os.write(self.master, keys.encode())
        shown = ""
        while not re.search(r"\n(\x1b\[\?\d+[hl])*> $", shown) or self.has_output(0.02):
            assert self.has_output(60), shown
            try:
                data = os.read(self.master, 65_536)
            except OSError:
                data = b""
            if not data:
                self.process.wait(30)
                break
            shown += data.decode().replace("\r", "")
        self.screen += shown
        return shown

    def has_output(self, within):
        return bool(select.select([self.master], [], [], within)[0])


@pytest.fixture
def terminal():
    opened = []
    yield lambda *args, **env: opened.append(Terminal(*args, **env)) or opened[-1]
    for each in opened:
        each.process.kill()
        each.process.wait()
        os.close(each.master)


def piped(typed, *arguments, status=0):
    """Seed 2 lets seat 0 move first at a table of four."""
    return command("grabuge", "play", "--seed", 2, *arguments, typed=typed, status=status)


def test_a_person_who_follows_the_hints_reaches_the_end_of_a_game(terminal, tmp_path):
    file = tmp_path / "game.txt"
    game = terminal("--players", 8, "--seed", 5, "--magazine", 8, "--record", file, NO_COLOR="1")
    game.type()
    hinted = []
    while game.process.returncode is None:
        said = " ".join(game.type("hint\n").split())
        hint, reason = re.search(r"Hint: (.*?) That .* Why: (.*)\. Press Enter", said).groups()
        assert ("it reaches the magazine" in reason or "last" in reason) == hint.endswith("m")
        assert reason.startswith("nothing reaches") != hint.endswith("m")
        assert "nodes" not in reason
        hinted += hint.split()
        assert "not " not in game.type(f"{hint.lower()}\n" if len(hinted) % 2 else "\n")
    assert game.process.returncode == 0
    record = read_record(file.read_bytes(), "game.txt")
    assert record.result.reason == "magazine"
    assert len(hinted) > 5
    assert hinted == [move for reply in record.replies if reply.seat == 0 for move in reply.moves]
    assert ("You lose" if record.result.winner else "You win") in game.screen
    assert re.search(r"Seat 3 \(book\) .*discards . on a, . on ", game.screen)
    assert not re.search(r"\x1b\[[\d;]*m", game.screen)
    assert max(map(len, game.screen.split("\n"))) < 80


def test_a_terminal_gets_colour_and_a_pipe_does_not(terminal):
    assert "\x1b[36m" in terminal().type()
    assert "\x1b" not in piped("").stdout


@pytest.mark.parametrize(("keys", "status"), [("\x03", 130), ("\x04", 0), ("QUIT\n", 0)])
def test_leaving_ends_every_process(terminal, keys, status):
    game = terminal()
    game.type()
    children = psutil.Process(game.process.pid).children(recursive=True)
    assert len(children) >= 3
    assert "Traceback" not in game.type(keys)
    assert game.process.returncode == status
    for child in psutil.wait_procs(children, timeout=PROMPTLY)[1]:
        with contextlib.suppress(psutil.NoSuchProcess):
            assert child.status() == psutil.STATUS_ZOMBIE


def test_the_person_has_no_clock(terminal):
    game = terminal("greedy", "--players", 2, "--seed", 2, "--time", 1, NO_COLOR="1")
    card = re.search(r"Your hand: (.)", game.type())[1]
    assert not game.has_output(1.5)
    assert "Discard more" in game.type(f"d{card}a\n")


def test_a_refused_move_is_explained_and_costs_nothing(tmp_path):
    file = tmp_path / "game.txt"
    card = re.search(r"Your hand: (.)", piped("").stdout)[1]
    typed = f"end\nt1a\nd7\n\x1b[A\nd{card}a m\nhelp\nrules\n"
    out = " ".join(piped(typed, "--record", file).stdout.split())
    assert "must discard one first" in out
    assert "seat 1 is an opponent" in out
    assert "A discard names a card and a pile" in out
    assert "nothing goes to the centre after a discard. Nothing was played" in out
    assert "what a bot would do" in out
    assert "magazine of 20" in out
    assert "You leave the table in turn 1" in out
    assert [reply.moves for reply in read_record(file.read_bytes(), "").replies] == [()]


def own_moves(typed, file):
    """What is shown for these lines, and the person's moves in the record."""
    out = piped(typed, "--record", file).stdout
    replies = read_record(file.read_bytes(), "").replies
    return out, [move for reply in replies if reply.seat == 0 for move in reply.moves]


def test_moves_that_showed_no_card_can_be_taken_back(tmp_path):
    hand = re.search(r"Your hand: (.*?)\.", piped("").stdout)[1]
    low, high = hand[0], hand[-1]
    out, moves = own_moves(f"d{low}a d{high}b\nundo\nU\nundo\nd{high}c\n", tmp_path / "game.txt")
    assert re.findall(r"You take back (\w+)", out) == [f"d{high}b", f"d{low}a"]
    assert out.count("Nothing to take back") == 1
    assert out.count(f"Your hand: {hand}.") == 2
    assert moves == [f"d{high}c"]


def test_a_move_that_showed_a_card_is_final(tmp_path):
    hand = re.search(r"Your hand: (.*?)\.", piped("").stdout)[1]
    discards = [f"d{card}a" for card in hand.split()]
    out, moves = own_moves(f"{' '.join(discards)}\nundo\n", tmp_path / "game.txt")
    assert "Nothing to take back" in out
    assert moves == discards


def test_enter_plays_only_a_hint_that_was_just_shown(tmp_path):
    assert own_moves("\nhint\ntable\n\n", tmp_path / "game.txt")[1] == []
    card = re.search(r"Your hand: (.)", piped("").stdout)[1]
    out, moves = own_moves(f"d{card}d\nhint\n\n", tmp_path / "game.txt")
    assert moves == [f"d{card}d", *re.search(r"Hint: (.*)", out)[1].split()]


def test_moves_after_the_end_of_the_turn_are_told_and_not_played():
    card = re.search(r"Your hand: (.)", piped("").stdout)[1]
    out = piped(f"d{card}a m\n", "--discard", "one").stdout
    assert "ends your turn, so this was not played: m" in out


def test_other_hands_and_bots_notes_stay_hidden():
    out = command("grabuge", "play", "planner", "--seed", 1).stdout
    assert re.findall(r"^  \d planner +(\S+)", out, re.MULTILINE) == ["?????"] * 3
    assert "value" not in out


def test_two_bots_are_the_opponents_and_the_partners():
    out = piped("", "random", "greedy", "--players", 6).stdout
    seats = re.findall(r"^[ >] \d (\w+)", out, re.MULTILINE)
    assert seats == ["you", "random", "greedy", "random", "greedy", "random"]


def test_a_bots_fault_is_shown():
    bot = shlex.join([sys.executable, str(ROOT / "tests/fakes/flawed.py"), "no-id"])
    out = command("grabuge", "play", bot, "--seed", 1).stdout
    assert "seat 1 (flawed) forfeits (protocol)" in out
    assert "You win" in out


@pytest.mark.parametrize(
    "arguments",
    [["-"], ["book"] * 4, ["book", "book", "--players", 2], ["--record", "/missing/game.txt"]],
)
def test_bad_arguments_are_refused_before_the_deal(arguments):
    done = piped("", *arguments, status=2)
    assert done.stderr.startswith("Error: ")
    assert not done.stdout


@pytest.mark.parametrize(
    ("typed", "moves"),
    [
        ("H10, t2B  M", "hT t2b m"),
        ("a 2 10 t q", "hA h2 hT hT hQ"),
        ("d 10 a DAA d1d e", "dTa dAa dAd end"),
        ("p k decline", "pK decline"),
        ("t 1 a", "t1a"),
    ],
)
def test_moves_are_read_as_people_type_them(typed, moves):
    assert parse_moves(typed) == moves.split()


@pytest.mark.parametrize("typed", ["h11", "d7", "7a", "m8", "t2", "h7 oops", "é"])
def test_what_is_no_move_is_not_guessed_at(typed):
    with pytest.raises(GrabugeError, match="is not a move"):
        parse_moves(typed)
