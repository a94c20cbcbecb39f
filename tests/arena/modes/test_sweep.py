"""`grabuge-arena sweep`, with real processes."""

import csv
import json
import shlex
import signal
from collections import defaultdict

import pytest

from grabuge_arena import Results, sweep
from grabuge_protocol import GrabugeError
from tests.league_folder import ARENA, FOR_EVER, PATIENCE, PLAIN, fake, until

QUICK = {"players": 2, "magazine": 2, "time": FOR_EVER, "startup": PATIENCE, "seed": 1}
QUICK |= {"turn_limit": 20, "concurrency": 1}
FLAGS = [f"--{name.replace('_', '-')}={value}" for name, value in QUICK.items()]


def tunable(*failures):
    return shlex.join(["sh", str(PLAIN.with_name("tunable.sh")), *failures])


def command(league, *words, status=0):
    outcome = league.finish(league.start(ARENA, "sweep", *words, *FLAGS))
    assert outcome.returncode == status, outcome.stderr
    return outcome


def scores(result):
    return {row.name: (row.deals, row.score, row.elo_low) for row in result.rows}


def test_every_combination_meets_the_same_cards_and_the_better_value_shows(league):
    words = [tunable(), "--param=aim=10,70", "--param=Style=calm,wild", "--deals=25", "--out=out"]
    rows = json.loads(command(league, *words, "--json").stdout)["rows"]
    assert [x["options"] for x in rows] == [
        {"Aim": aim, "Style": style} for aim in (10, 70) for style in ("calm", "wild")
    ]
    assert {(x["time"], x["deals"], x["failure"]) for x in rows} == {(FOR_EVER, 25, None)}
    assert rows[0]["elo"] == rows[1]["elo"] < rows[2]["elo_low"] < rows[2]["elo"] == rows[3]["elo"]
    results, seeds = Results.open(league.path / "out"), defaultdict(set)
    for game in results.games():
        seeds[game.deal.split("-")[1]].add(results.record(game.id).seed)
    assert len(seeds) == 25 and all(len(each) == 1 for each in seeds.values())
    assert len(results.games(rows[3]["name"])) == 50

    table = list(csv.DictReader(command(league, *words, "--format=csv").stdout.splitlines()))
    assert [(x["Aim"], float(x["elo"])) for x in table] == [
        (str(x["options"]["Aim"]), x["elo"]) for x in rows
    ]
    assert "Aim=70 Style=wild" in command(league, *words).stdout
    assert league.stored("out") == 200


def test_more_values_and_deals_later_give_what_one_sweep_of_them_gives(league, monkeypatch):
    monkeypatch.chdir(league.path)
    sweep(tunable(), param=["Aim=40", "Idle=1"], deals=3, **QUICK)
    grid = {"Idle": [1], "Aim": [70, 40]}
    later = sweep(tunable(), param=grid, deals=7, **QUICK)
    assert league.stored(later.page.parent) == 2 * 2 * 7
    whole = sweep(tunable(), param=grid, deals=7, out="whole", **QUICK | {"concurrency": 2})
    assert scores(later) == scores(whole)


def test_a_sweep_that_is_killed_resumes_and_ends_as_an_unbroken_one(league):
    def rows(out):
        found = json.loads(command(league, *words, f"--out={out}", "--deals=12").stdout)["rows"]
        return [(row["deals"], row["score"]) for row in found]

    words = [tunable(), "--param=Aim=10,70", "--json"]
    killed = league.start(ARENA, "sweep", *words, *FLAGS, "--out=killed", "--deals=99999")
    until(lambda: league.stored("killed"))
    killed.kill()
    assert league.finish(killed).returncode == -signal.SIGKILL
    assert rows("killed") == rows("whole")


def test_a_second_copy_of_an_opponent_adds_no_evidence(league):
    one, two = (
        sweep(tunable(), param="Aim=60", against=x, deals=10, out=league.results, **QUICK)
        for x in (tunable(), [tunable(), tunable()])
    )
    assert (league.stored(), scores(one)) == (40, scores(two))


def test_a_row_has_its_own_clock_cpu_time_and_metrics(league):
    bot = shlex.join(fake("go:burn=0.005", "go:out=info metric nodes 7"))
    result = sweep(
        bot, times="100/turn,50+1", against=tunable(), deals=1, out=league.results, **QUICK
    )
    results = Results.open(league.results)
    for row, line in zip(result.rows, result.table(), strict=True):
        record = results.record(results.games(row.name)[0].id)
        assert list(map(str, record.clocks)) == [row.time, FOR_EVER]
        assert row.cpu_per_turn >= 0.004 and line["metric_nodes"] == 7
    assert [row.time for row in result.rows] == ["100/turn", "50+1"]


def test_a_value_that_keeps_failing_stops_only_its_own_row(league):
    words = tunable("go:Aim == 99"), "--param=Aim=99,70", "--deals=15", "--json"
    failed, whole = json.loads(command(league, *words, status=1).stdout)["rows"]
    assert (failed["deals"], failed["forfeits"]) == (10, 20) and "20 games" in failed["failure"]
    assert (whole["deals"], whole["forfeits"], whole["failure"]) == (15, 0, None)


def test_two_spellings_of_one_value_are_refused(league):
    assert 'has "Aim=5" twice' in command(league, tunable(), "--param=Aim=5,05", status=2).stderr


def test_a_mistyped_option_is_named_once(league):
    said = command(league, tunable(), "--param=Ami=1,2,3,4", status=2).stderr
    assert said.count("no option") == 1 and "broken" not in said


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({}, "nothing to sweep"),
        ({"param": "Aim"}, "lacks a value"),
        ({"param": "Aim=1,,2"}, "lacks a value"),
        ({"param": "Aim=1, 1"}, 'has "1" twice'),
        ({"param": ["Aim=1", "aim=2"]}, 'has "aim" twice'),
        ({"param": "=1,2"}, "one word"),
        ({"param": {"Aim": range(40), "Idle": range(40)}}, "at most 1,000"),
        ({"times": "1+0,soon"}, "times"),
        ({"times": "1+0,1.0+0"}, "twice"),
    ],
)
def test_a_bad_grid_is_refused(keywords, cause):
    with pytest.raises(GrabugeError, match=cause):
        sweep("planner", **keywords)
