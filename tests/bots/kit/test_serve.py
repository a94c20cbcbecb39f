"""`serve`, in real processes."""

import os
import signal
import subprocess
import sys
import textwrap
from subprocess import PIPE

import pytest

from grabuge_protocol import Rules
from grabuge_protocol.record.replay import wire_lines
from grabuge_protocol.wire.handshake import Handshake
from grabuge_protocol.wire.messages import MAX_LINE, MAX_OUTPUT
from grabuge_protocol.wire.reader import LineReader
from tests.protocol.playouts import recorded_game

NEWGAME = (
    "newgame players 2 seat 0 dealer 1 decks 3 magazine 20 discard one limit 9"
    " talk penalty seed 7\n"
)
POSITION = (
    "position seat 0 turn 1 phase play hand 3 centre 2 magazines 8:20,4:20"
    " tables -/-/-/-,-/-/-/- hands 1,5 stock 108 idle 0\nlegal h3 d3a d3b d3c d3d\n"
)
REQUEST = POSITION + "go id 1 time 9800 inc 100\n"
FIRST = "serve(lambda request: request.legal[0])"


def start(source, **env):
    """A bot's process, with the buffering that a user's would have."""
    script = "from grabuge_bots import *\n" + textwrap.dedent(source)
    inherited = {key: value for key, value in os.environ.items() if key != "PYTHONUNBUFFERED"}
    command = [sys.executable, "-c", script]
    return subprocess.Popen(command, stdin=PIPE, stdout=PIPE, stderr=PIPE, env=inherited | env)


def talk(source, lines, status=0, **env):
    """The lines that a bot writes in answer, and its log."""
    with start(source, **env) as process:
        out, log = process.communicate(lines.encode() if isinstance(lines, str) else lines)
    assert process.returncode == status, log
    return [line for line in out.decode().split("\n") if line], log.decode(errors="replace")


def test_a_plain_function_plays_until_quit():
    out, log = talk(FIRST, f"grabuge 1\n{NEWGAME}isready\n{REQUEST}quit\n{REQUEST}")
    assert (out, log) == (["grabugeok 1", "readyok", "bestmove 1 h3"], "")


def test_a_subclass_declares_itself_and_gets_options_hooks_clock_log_and_words():
    source = """
        class Mine(Bot):
            name, author = "My\\nbot", "Me"
            options = [Option.spin("Depth", 3, 1, 9), Option.string("Path", "x")]
            def new_game(self, start):
                print(start.seat, start.dealer, start.seed, start.rules.discard)
            def choose(self, r):
                r.info((r.options, r.time, r.inc, r.log, r.heard, r.view.hand, r.rules.turn_limit))
                return ["d3a", "end"]
            def game_over(self, end):
                print(*end)
        serve(Mine)
    """
    out, log = talk(
        source,
        "grabuge 1\nsetoption name Depth value 4\nsetoption name Depth value 99\n"
        "setoption name Path value a  b\nsetoption name Other value 1\nsetoption\n"
        f"{NEWGAME}heard 1 two words\nheard 1\nseen 1:say 1:hA\n{REQUEST}seen 0:d3a\n{REQUEST}"
        f"gameover result win reason limit magazines 1,2\n{NEWGAME}{REQUEST}",
    )
    info = "info ({'Depth': 4, 'Path': 'a  b'}, 9800, 100, %s, %s, '3', 9)"
    assert out == [
        "id name My\\nbot",
        "id author Me",
        "option name Depth type spin default 3 min 1 max 9",
        "option name Path type string default x",
        "grabugeok 1",
        info % (["1:say", "1:hA"], ((1, "two words"), (1, ""))),
        "bestmove 1 d3a end",
        info % (["1:say", "1:hA", "0:d3a"], ()),
        "bestmove 1 d3a end",
        info % ([], ()),
        "bestmove 1 d3a end",
    ]
    assert log.splitlines() == [
        'Ignored: option Depth (a whole number from 1 up to 9) can\'t be "99"',
        "0 1 7 one",
        "win limit (1, 2)",
        "0 1 7 one",
    ]


def test_stray_output_goes_to_the_log_and_nothing_else_reads_the_input():
    source = """
        import os, subprocess, sys
        print("buffered", end="")
        def choose(request):
            print("bestmove 1 print", end="")
            os.write(1, b"bestmove 1 descriptor")
            sys.__stdout__.write("bestmove 1 original")
            subprocess.run("cat; echo bestmove 1 child", shell=True)
            return "h3" + sys.stdin.read()
        serve(choose)
    """
    with start(source) as process:
        for _ in range(2):
            process.stdin.write(REQUEST.encode())
            process.stdin.flush()
            assert process.stdout.readline() == b"bestmove 1 h3\n"
        out, log = process.communicate()
    assert out == b""
    for word in (b"buffered", b"print", b"descriptor", b"original", b"child"):
        assert word in log


def test_half_a_line_written_before_serve_does_not_hide_the_handshake():
    with start(f"print('loading...', end='', flush=True)\n{FIRST}") as process:
        out, _ = process.communicate(b"grabuge 1\n")
    assert out.startswith(b"loading...")
    assert Handshake(LineReader()).receive(out)


def test_info_and_say_stay_text():
    source = """
        def choose(request):
            request.info("one\\nbestmove 1 end\\rsay no\\u2028quit\\udc80")
            request.say("a\\nbestmove 1 end")
            request.say("unheard")
            return "h3"
        serve(choose)
    """
    assert talk(source, REQUEST)[0] == [
        "info one",
        "info bestmove 1 end",
        "info say no",
        "info quit?",
        "say a bestmove 1 end",
        "bestmove 1 h3",
    ]


def test_no_amount_of_info_passes_the_wires_limits():
    source = """
        def choose(request):
            for _ in range(50):
                request.info("\\U0001f0a1" * 100_000)
            return "h3"
        serve(choose)
    """
    out, _ = talk(source, REQUEST)
    sizes = [len(line.encode()) for line in out]
    assert out[-1] == "bestmove 1 h3"
    assert 1000 < max(sizes) <= MAX_LINE
    assert sum(sizes) + len(sizes) <= MAX_OUTPUT


def test_unknown_lines_and_keys_and_windows_line_endings_are_ignored():
    source = "serve(lambda r: r.info((r.time, r.view.stock, r.rules.players)) or r.legal[-1])"
    lines = (
        "\ufeffgrabuge 2\nweather fine\n\n"
        + NEWGAME.replace("newgame", "newgame jokers 2")
        + "isready\n"
        + POSITION.replace("position", "position wind north")
        + "hint h3\ngo nodes 5 inc 1 id 12 time 3"
    ).replace("\n", "\r\n")
    out, _ = talk(source, lines.encode().replace(b"fine", b"\xff\xfe"))
    assert out == ["grabugeok 1", "readyok", "info (3, 108, 2)", "bestmove 12 d3d"]


def test_the_wire_is_utf8_in_an_ascii_locale():
    source = """
        class Mine(Bot):
            options = [Option.string("Word")]
            def choose(self, request):
                print(request.options["Word"])
                request.info(request.options["Word"] + " \\xe9")
                return "h3"
        serve(Mine())
    """
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    out, _ = talk(source, f"setoption name Word value Грабюж\n{REQUEST}", **locale)
    assert out == ["info Грабюж é", "bestmove 1 h3"]


def test_a_request_longer_than_one_read_is_put_together():
    seen = "seen" + " 1:end" * 30_000 + "\n"
    out, _ = talk("serve(lambda r: r.info(len(r.log)) or 'h3')", NEWGAME + seen + REQUEST)
    assert out == ["info 30000", "bestmove 1 h3"]


def test_a_closed_pipe_ends_the_bot_quietly():
    with start(FIRST) as process:
        process.stdout.close()
        process.stdin.write(REQUEST.encode())
        process.stdin.flush()
        assert (process.wait(), process.stderr.read()) == (0, b"")


def test_ctrl_c_ends_the_bot_quietly():
    with start(FIRST) as process:
        process.stdin.write(b"isready\n")
        process.stdin.flush()
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert (process.wait(), process.stderr.read()) == (130, b"")


@pytest.mark.parametrize(
    ("body", "cause"), [("1 / 0", "ZeroDivisionError"), ("None", "choose must return a move")]
)
def test_a_bots_own_bug_shows_its_traceback_after_its_info(body, cause):
    out, log = talk(f"serve(lambda r: r.info('so far') or {body})", REQUEST, status=1)
    assert out == ["info so far"]
    assert cause in log


@pytest.mark.parametrize(
    "line", ["go id 1\n", POSITION + "go\n", "newgame players four\n", "gameover\n"]
)
def test_a_broken_line_typed_by_hand_gets_a_message(line):
    _, log = talk(FIRST, line, status=1)
    assert log.startswith("Error: ")
    assert log.count("\n") == 1


def test_samples_over_the_wire_know_the_cards_that_penalties_cover():
    source = """
        tops = {}
        def choose(request):
            for team, (top, size) in enumerate(request.view.magazines):
                tops[team, size] = top
                if request.log and request.log[-1][2] == "p" and team != request.view.team:
                    covered = {request.sample().magazines[team][1] for _ in range(20)}
                    request.info(covered == {tops[team, size - 1]})
            return request.legal[0]
        serve(choose)
    """
    record, _ = recorded_game(Rules(turn_limit=200), 1)
    games = [b"".join(wire_lines(record, seat)).removesuffix(b"quit\n") for seat in range(4)]
    out, _ = talk(source, b"".join(games))
    assert {line for line in out if line.startswith("info")} == {"info True"}


def test_a_bots_start_loads_nothing_slow():
    source = f"import sys\n{FIRST}\nprint(*sys.modules)"
    out, _ = talk(source, "grabuge 1\n")
    slow = {"click", "dataclasses", "hashlib", "inspect", "numpy", "grabuge_bots.kit.hidden"}
    assert "grabuge_bots" in out[1].split()
    assert not slow & set(out[1].split())
