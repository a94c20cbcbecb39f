"""Long runs, huge schedules and tight limits."""

import contextlib
import json
import os

import psutil

from tests.league_folder import fake, under, until

# It leaves after every game. A shell starts many times faster than Python.
ONE_GAME = """
while read -r word a b rest; do
    case $word in
        grabuge) echo grabugeok ;;
        isready) echo readyok ;;
        legal) move=$a ;;
        go) echo "bestmove $b $move" ;;
        gameover) exit ;;
    esac
done
"""


def zombies(process):
    found = 0
    for child in process.children(recursive=True):
        with contextlib.suppress(psutil.Error):
            found += child.status() == psutil.STATUS_ZOMBIE
    return found


def test_hundreds_of_restarts_leak_no_descriptor_and_no_zombie(league):
    bots = dict.fromkeys(("one", "two"), ("sh", "-c", ONE_GAME))
    league.write(bots, deals=60, players=4, partners="same", rules={"turn_limit": 1})
    process = league.start_run(before=under("-n 48"))
    until(lambda: league.stored() > 80 or process.poll() is not None)
    with contextlib.suppress(psutil.NoSuchProcess):
        assert zombies(psutil.Process(process.pid)) < 80  # of 320 that have ended
    outcome = league.finish(process)
    standings = json.loads(outcome.stdout)["standings"]
    assert [(row["games"], row["faults"]) for row in standings] == [(120, 0)] * 2


def test_a_low_limit_on_open_files_means_fewer_idle_bots_and_workers(league):
    league.write({name: fake() for name in "abcde"}, deals=1, concurrency=10)
    outcome = league.run(before=under("-n 24"))
    assert json.loads(outcome.stdout)["games"] == 20
    assert "ulimit -n" in outcome.stderr


def test_a_limit_too_low_for_one_table_is_refused(league):
    league.write({"one": fake(), "two": fake()}, players=8, partners="same")
    assert "raise it with ulimit -n" in league.run(status=2, before=under("-n 24")).stderr


def test_more_games_at_a_time_than_cores_is_warned_of(league):
    league.write({"one": fake(), "two": fake()}, deals=1)
    assert "Warning: concurrency" in league.run("--concurrency", os.cpu_count() + 1).stderr


def test_a_hundred_million_games_start_at_once_in_little_memory(league):
    league.write({name: fake() for name in "abcde"}, deals=5_000_000)
    process = league.start_run()
    until(lambda: league.stored() >= 50)
    arena = psutil.Process(process.pid)
    assert sum(arena.cpu_times()[:2]) < 5
    assert arena.memory_info().rss < 150 << 20
    process.terminate()
    assert "Playing 100,000,000 games" in league.finish(process).stderr
