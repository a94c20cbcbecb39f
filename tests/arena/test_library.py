"""`League`, `Arena`, `Results` and `sprt`, as docs/python-arena.md describes them."""

import gc
import json
import logging
import os
import re
import signal
import sys
import threading
import warnings
from pathlib import Path

import psutil
import pytest
from jupyter_client.manager import KernelManager

from grabuge_arena import Arena, League, Results, progress, sprt
from grabuge_arena.workers.cores import core_shares
from grabuge_protocol import GrabugeError, read_record
from tests.league_folder import PATIENCE, fake, until
from tests.pages import run_examples


def test_the_examples_give_what_the_page_shows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert len(run_examples("docs/python-arena.md")["decisions"]) > 100


def global_state():
    gc.collect()  # An earlier test that was skipped halfway may have left descriptors.
    loggers = logging.root.manager.loggerDict.values()
    return (
        [signal.getsignal(number) for number in signal.valid_signals() if number < signal.NSIG],
        os.sched_getaffinity(0),
        {x.name: (x.level, x.handlers) for x in loggers if getattr(x, "level", 0)},
        (logging.root.level, [*logging.root.handlers], [*warnings.filters]),
        (os.getcwd(), dict(os.environ), threading.active_count()),
        (psutil.Process().num_fds(), {child.pid for child in psutil.Process().children()}),
    )


@pytest.mark.quick
def test_the_library_gives_what_the_commands_print_and_leaves_nothing_behind(league):
    league.write([league.bot("a"), league.bot("b"), league.bot("c")])
    before = global_state()
    with Arena(League.load(league.file), concurrency=2, affinity=True) as arena:
        played = list(arena.play())
    results = Results.open(league.file)
    games = results.games()
    assert global_state() == before
    assert sorted(played) == sorted(games) and len(games) == arena.total == 12
    assert json.loads(json.dumps([game._asdict() for game in games])) == league.export()
    assert results.standings().to_dict() == league.standings()
    assert results.games(bot="a") == [game for game in games if "a" in game.seats]
    text = league.arena("export", "--game", games[0].id).stdout
    assert results.record(games[0].id) == read_record(text) == read_record(text.encode("utf-16"))


def test_break_stops_the_bots_and_loses_nothing(league):
    league.write({"a": fake(), "b": fake()}, deals=10**6)
    children = psutil.Process().children()
    with Arena(League.load(league.file)) as arena:
        seen = []
        for _ in range(2):
            for game in arena.play():
                seen.append(game)
                break
            assert psutil.Process().children() == children
        games = Results.open(league.file).games()
        assert seen[0] != seen[1] and set(seen) <= set(games)
        assert len(games) == arena.total - arena.missing
        unfinished = arena.play()
        next(unfinished)
    assert psutil.Process().children() == children
    assert list(unfinished) == []
    with pytest.raises(GrabugeError, match="`with` block"):
        arena.play()


def test_results_stay_as_they_were_opened_and_notice_that_they_are_set_aside(league):
    league.write({"a": fake(), "b": fake()}, deals=1)

    def play(**keywords):
        with Arena(League.load(league.file), **keywords) as arena:
            list(arena.play())

    play()
    results = Results.open(league.file)
    league.update(deals=2)
    play()
    assert (len(results.games()), len(Results.open(league.file).games())) == (2, 4)
    play(fresh=True)
    with pytest.raises(GrabugeError, match="open them again"):
        results.games()


def test_a_league_keeps_its_folder_when_the_working_folder_moves(league, monkeypatch):
    league.write([league.bot("a"), league.bot("b")], deals=1)
    monkeypatch.chdir(league.path)
    loaded = League.load("league.yaml")
    monkeypatch.chdir(league.path.parent)
    with Arena(loaded) as arena:
        assert list(arena.play()) == Results.open(league.results).games()


def test_a_dict_gives_the_league_of_the_same_file(league):
    bot = {"name": "007", "command": ["x", 1], "cwd": Path("y"), "options": {"A": True, "B": 0.5}}
    keys = {
        "bots": ("book", bot),
        "seed": None,
        "time": 5,
        "sandbox": True,
        "rules": {"magazine": 3},
    }
    league.file.write_text(json.dumps(keys, default=str))
    from_file, from_dict = League.load(league.file), League.from_dict(keys, league.path)
    assert vars(from_dict) == vars(from_file) | {"path": None}


def endless():
    bots = ["book"]
    bots.append(bots)
    return {"bots": bots}


TWO = {"bots": ["book", "greedy"]}


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: League.from_dict({**TWO, "deal": 1}), 'league["deal"]: unknown key "deal" (did'),
        (lambda: League.from_dict({"bots": ["book", "book"]}), 'the bot at league["bots"][0] is'),
        (lambda: League.from_dict({"bots": {"book"}}), "a set can't be a setting"),
        (lambda: League.from_dict(endless()), "the limit of 20 levels"),
        (lambda: League.from_dict("league.yaml"), 'must be "key: value" pairs'),
        (lambda: Arena("league.yaml"), "League.load"),
        (lambda: Arena(League.from_dict(TWO), concurrency=0), "concurrency must be a whole"),
        (
            lambda: Arena(League.from_dict(TWO), replace=["x"]),
            '`replace=`: no bot is called "x"',
        ),
        (lambda: Results.open("."), "there are no results in ."),
        (lambda: sprt("book", "greedy", players=3), "players must be 2, 4, 6 or 8"),
        (lambda: sprt("book", "greedy", margin="soon"), "margin must be a number of seconds"),
        (lambda: sprt("book", "greedy", max_deals=1.5), "max_deals must be a whole number"),
    ],
)
def test_bad_input_is_a_grabuge_error_that_names_no_flag(tmp_path, monkeypatch, call, cause):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(GrabugeError, match=re.escape(cause)) as raised:
        call()
    assert " --" not in str(raised.value)


@pytest.mark.parametrize(
    ("cores", "workers", "shares"),
    [
        ({0, 1, 4, 5, 9}, 2, [{0, 1}, {4, 5}]),
        ({2, 3}, 1, [{2, 3}]),
        ({2, 3}, 3, [{2}, {3}, {2}]),
    ],
)
def test_workers_get_equal_shares_of_the_cores(cores, workers, shares):
    assert core_shares(cores, workers) == shares


@pytest.mark.parametrize("affinity", ["flag", "key", None])
def test_bots_keep_to_their_workers_cores_only_on_request(league, affinity):
    noting = ["sh", "-c", 'grep Cpus_allowed_list /proc/self/status >&2; exec "$@"', "sh", *fake()]
    league.write({"a": noting, "b": fake()}, deals=4, concurrency=2, affinity=affinity == "key")
    league.run(*["--affinity"] * (affinity == "flag"))
    seen = set(re.findall(r"Cpus_allowed_list.*", league.log("a")))
    (ours,) = re.findall(r"Cpus_allowed_list.*", Path("/proc/self/status").read_text())
    if affinity and len(os.sched_getaffinity(0)) > 1:
        assert len(seen) == 2 and ours not in seen
    else:
        assert seen == {ours}


@pytest.mark.parametrize("command", ["run", "sprt"])
def test_without_a_terminal_progress_is_a_plain_line_and_v_shows_more(league, command):
    league.write({"a": fake("newgame:sleep=0.2"), "b": fake()})
    program = "from grabuge_arena import progress; progress._LINE_SECONDS = 0.3\n"
    program += "from grabuge_cli.arena import main; main()"
    words = ["a", "b", "--max-deals", 2, "--league"] * (command == "sprt")
    told = league.finish(
        league.start(sys.executable, "-c", program, command, *words, league.file, "-v")
    )
    line = r"^\d/4 games" if command == "run" else r"^\d deals?, LLR"
    assert re.search(line, told.stderr, re.MULTILINE) and "\x1b" not in told.stderr
    for step in ('Bot "a" starts', "Worker 0 is process", "Worker 0 plays", "Stored"):
        assert re.search(rf"^\d\d:\d\d:\d\d {step}", told.stderr, re.MULTILINE)


def test_a_progress_line_is_due_every_ten_seconds(monkeypatch):
    now = 0
    monkeypatch.setattr(progress.time, "monotonic", lambda: now)
    timer, due = progress.ProgressTimer(), []
    for now in range(35):
        due += [now] * (timer.due() == logging.INFO)
    assert due == [10, 20, 30]


CELL = """
import asyncio
from grabuge_arena import Arena, League, Results
asyncio.get_running_loop()
with Arena(League.load("league.yaml")) as arena:
    played = list(arena.play())
assert len(played) == 2 and len(Results.open("league.yaml").games()) == 4
"""


def test_a_jupyter_kernel_plays_is_interrupted_and_goes_on(league, monkeypatch):
    third_game_hangs = fake("isready#2:out=readyok", "isready#2:stall=free")
    league.write({"a": {"command": third_game_hangs, "watch": []}, "b": fake()})
    monkeypatch.setenv("IPYTHONDIR", str(league.path / ".ipython"))
    manager = KernelManager(transport="ipc", connection_file=str(league.path / ".kernel"))
    manager.start_kernel(cwd=league.path)
    client = manager.client()
    try:
        client.start_channels()
        client.wait_for_ready(PATIENCE)
        client.execute(CELL, stop_on_error=False)
        league.await_file("hung")
        until(lambda: league.stored() == 2)
        manager.interrupt_kernel()
        while (reply := client.get_shell_msg(timeout=PATIENCE))["msg_type"] != "execute_reply":
            pass
        assert reply["content"]["ename"] == "KeyboardInterrupt"
        assert psutil.Process(manager.provisioner.pid).children(recursive=True) == []
        (league.path / "free").touch()
        again = client.execute(CELL, reply=True, timeout=PATIENCE)["content"]
        assert again["status"] == "ok", again
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
