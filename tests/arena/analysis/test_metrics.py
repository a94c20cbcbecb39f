"""A league's metrics, versions and times, from the bot's output to the commands."""

import csv
import json
from statistics import mean

import pytest

from grabuge_arena import Results
from tests.league_folder import fake


def test_the_store_analyse_and_the_decisions_agree_on_the_current_versions_figures(league):
    league.write({"a": fake("go:out=info metric old 1"), "b": fake()})
    league.run()
    league.write({"a": fake("go:out=info metric request {id}"), "b": fake()})
    league.run()
    values = [x["metrics"]["request"] for x in league.export("--decisions", "--bot", "a")]
    wanted = {"mean": pytest.approx(mean(values)), "max": max(values), "count": len(values)}
    bots = json.loads(league.arena("analyse", "--json").stdout)["bots"]
    assert {x["name"]: x["metrics"] for x in bots} == {"a": {"request": wanted}, "b": {}}
    [(bot, stored)] = Results.open(league.file).metrics().items()
    assert (bot, {name: x.to_dict() for name, x in stored.items()}) == ("a", {"request": wanted})
    assert f"request  {mean(values):.4g}" in league.arena("analyse").stdout

    games = list(map(json.loads, league.arena("export").stdout.splitlines()))
    rows = csv.DictReader(league.arena("export", "--format", "csv").stdout.splitlines())
    for game, row in zip(games, rows, strict=True):
        assert dict(zip(game["seats"], game["versions"], strict=True)) == {"a": 2, "b": 1}
        assert len(game["cpus"]) == 2 and sum(game["clocks"]) > 0
        assert [float(row["clock0"]), float(row["clock1"])] == game["clocks"]
        assert [int(row["version0"]), int(row["version1"])] == game["versions"]
