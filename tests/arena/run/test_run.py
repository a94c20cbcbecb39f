"""Whole leagues between real processes."""

import csv
import hashlib
import json
import os
import pty
import re
import signal
from collections import Counter

import pytest

from tests.league_folder import until
from tests.programs import command

KEYS = ["id", "deal", "seats", "winner", "reason", "offender", "magazines", "turns", "requests"]


@pytest.mark.parametrize(
    ("players", "partners"),
    [(2, "same"), (8, "same"), (2, "mixed"), (4, "mixed"), (8, "mixed"), (6, "listed")],
)
def test_every_mode_plays_each_deal_twice_at_every_table(league, players, partners):
    size = players // 2
    listed = [(["a", "b"] * 2)[:size], ["c"] * size]
    bots = [league.bot(name) for name in "abc"]
    mode = listed if partners == "listed" else partners
    league.write(players=players, partners=mode, bots=bots, deals=1, matches_per_bot=4)
    planned = re.search(r"(\d+) games", league.arena("plan").stdout)
    standings = json.loads(league.arena("run", "--json").stdout)
    games = league.export()
    assert standings["games"] == len(games) == int(planned[1])
    assert len({game["deal"] for game in games}) * 2 == len({game["id"] for game in games})
    for one, two in zip(games[::2], games[1::2], strict=True):
        assert list(one) == KEYS
        assert one["deal"] == two["deal"]
        assert (one["seats"][::2], one["seats"][1::2]) == (two["seats"][1::2], two["seats"][::2])
        assert not set(one["seats"][::2]) & set(one["seats"][1::2])
        assert one["offender"] is two["offender"] is None
    for row in standings["standings"]:
        assert row["games"] == sum(row["name"] in game["seats"] for game in games)
        assert row["games"] == row["wins"] + row["draws"] + row["losses"]


def test_a_seed_gives_the_same_league_at_any_concurrency_and_across_a_stop(league):
    league.write(
        ["random", "greedy", "book"], deals=12, rules={"magazine": 4, "turn_limit": 60}, players=4
    )
    league.arena("run", "--out", "one")
    league.arena("run", "--out", "four", "--concurrency", 4)
    arena = league.start_run("--out", "stopped")
    assert "Playing" in arena.stderr.readline()
    until(lambda: league.stored("stopped"))
    arena.send_signal(signal.SIGINT)
    assert league.finish(arena).returncode == 130
    assert 0 < league.stored("stopped") < 144
    league.arena("run", "--out", "stopped", "--concurrency", 2)
    one, *others = (
        (league.export("--out", out), league.standings("--out", out))
        for out in ("one", "four", "stopped")
    )
    assert others == [one, one]
    assert one[1]["standings"][-1]["name"] == "random"


@pytest.mark.quick
def test_a_seeded_league_is_the_same_in_every_release(league):
    league.write(
        ["random", "greedy", league.bot("plain")],
        deals=3,
        rules={"turn_limit": 200},
        players=4,
        seed=5,
        time="10+0.1",
    )
    league.arena("run")
    lines = "".join(f"{json.dumps(game)}\n" for game in league.export())
    assert hashlib.sha256(lines.encode()).hexdigest()[:16] == "f65a844d0648e41a"


def test_without_a_seed_each_league_has_its_own_and_keeps_it(league):
    league.write([league.bot("a"), league.bot("b")], seed=None, players=4)
    league.arena("run")
    league.arena("run", "--out", "other")
    first = league.export()
    assert not {g["id"] for g in first} & {g["id"] for g in league.export("--out", "other")}
    league.update(deals=3)
    league.arena("run")
    assert league.export()[:4] == first


@pytest.mark.parametrize("sequential", [False, True])
def test_no_process_sees_a_deal_twice_or_plays_two_seats_of_it(league, sequential):
    notes = league.path / "notes"
    notes.mkdir()
    league.write(
        [league.bot(name, env={"NOTES": str(notes)}) for name in "abc"], deals=4, players=4
    )
    if sequential:
        sprt = ["sprt", "a", "b", "--partner", "c", "--league", "league.yaml", "--max-deals", 4]
        command("grabuge-arena", *sprt, "--out", "league.results", cwd=league.path, status=3)
    else:
        league.arena("run")
    deal_of = {}
    for text in league.records():
        for seed in re.findall(r"^seat \d seed (\d+)", text, re.MULTILINE):
            deal_of[seed] = re.search(r"deal (\S+)", text)[1]
    seen = [
        Counter(deal_of[seed] for seed in re.findall(r"newgame .* seed (\d+)", file.read_text()))
        for file in notes.iterdir()
    ]
    assert sum(deals.total() for deals in seen) == len(deal_of) == (32 if sequential else 192)
    assert {count for deals in seen for count in deals.values()} == {1}
    assert max(map(len, seen)) >= 4, "processes should stay alive between games"


def test_a_games_record_replays_to_its_export_line(league):
    league.write(["greedy", league.bot("a", options={"depth": 3})], players=2, deals=1)
    league.arena("run")
    game = league.export()[1]
    record = league.arena("export", "--game", game["id"]).stdout
    told = command("grabuge", "replay", "-", typed=record).stdout
    assert f"Team {game['winner']} ({game['seats'][game['winner']]}) wins" in told
    assert "option Depth 3" in record
    assert "holds no game" in league.arena("export", "--game", "abc-1a", status=2).stderr


def test_export_filters_by_bot_and_writes_csv_that_stays_text(league):
    league.write(["greedy", "book", league.bot("a") | {"name": "=1+1"}], players=2, deals=1)
    league.arena("run")
    assert league.export("--bot", "book") == [g for g in league.export() if "book" in g["seats"]]
    assert "no bot" in league.arena("export", "--bot", "nobody", status=2).stderr
    rows = list(csv.DictReader(league.arena("export", "--format", "csv").stdout.splitlines()))
    assert [int(row["turns"]) for row in rows] == [game["turns"] for game in league.export()]
    assert {row["seat0"] for row in rows} == {"greedy", "book", "'=1+1"}
    assert "'=1+1" in league.arena("standings", "--format", "csv").stdout
    assert league.arena("standings", "--format", "markdown").stdout.startswith("|")


def test_a_closed_pipe_does_not_cost_the_report(league):
    league.write(["greedy", "book"], players=2, deals=1)
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer) as pipe:
        league.arena("run", status=141, stdout=pipe)
    assert (league.results / "report.html").exists()


def test_plan_starts_no_bot_and_writes_nothing(league):
    league.write(
        ["greedy", {"name": "x", "command": "touch started"}], deals=50, players=4, time="10+0.1"
    )
    plan = league.arena("plan").stdout
    assert "greedy + greedy  v  x + x" in plan
    assert "100 games" in plan
    assert "2.3 min a game" in plan  # 4 * 10 s, 1000 * 0.1 s, and four margins
    assert [path.name for path in league.path.iterdir()] == ["league.yaml"]


def test_plan_sums_up_a_large_league_unless_asked_for_all(league):
    league.write({f"bot{number}": "./bot" for number in range(100)})
    summary = league.arena("plan").stdout
    assert summary.count("\n") < 40
    assert "... and 4,940 more, which --all lists\n  Each bot is in 99 of them" in summary
    in_full = league.arena("plan", "--all").stdout
    assert (in_full.count(": ./bot"), in_full.count("  v  ")) == (100, 4950)


def test_reading_results_before_a_run_says_so(league):
    league.write(["greedy", "book"], players=4)
    assert "no results" in league.arena("standings", status=2).stderr


@pytest.mark.parametrize("verb", ["run", "plan", "standings", "export", "report"])
def test_a_wrong_league_file_gets_its_line_and_cause(league, verb):
    league.file.write_text("bots:\n  - book\n  - name: x\n    comand: y\n")
    assert league.arena(verb, status=2).stderr == (
        f'Error: {league.file}:4: bot "x": unknown key "comand" (did you mean "command"?)\n'
    )


def test_init_writes_a_league_that_plans_and_never_overwrites(tmp_path):
    command("grabuge-arena", "init", cwd=tmp_path)
    assert "600 games" in command("grabuge-arena", "plan", "league.yaml", cwd=tmp_path).stdout
    (tmp_path / "league.yaml").write_text("mine")
    assert "already exists" in command("grabuge-arena", "init", cwd=tmp_path, status=2).stderr
    assert (tmp_path / "league.yaml").read_text() == "mine"


def test_progress_shows_on_a_terminal_and_only_there(league):
    league.write(["greedy", "book"], deals=10**6, players=4)
    ours, terminal = pty.openpty()
    run = ["grabuge-arena", "run", "league.yaml", "--out", "drawn"]
    with league.start(*run, stderr=terminal) as arena:
        os.close(terminal)
        drawn = b""
        while b" left" not in drawn:
            drawn += os.read(ours, 4096)
        arena.send_signal(signal.SIGINT)
    os.close(ours)
    assert re.search(rb"\d+/2,000,000 games, [\d.,]+ games/s, .* left", drawn)
    league.update(deals=2)
    done = league.arena("run")
    assert "\x1b" not in done.stdout + done.stderr
