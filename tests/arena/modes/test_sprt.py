"""`grabuge-arena sprt`."""

import json
import shlex

import pytest

from tests.league_folder import PLAIN, PYTHON
from tests.programs import command

pytestmark = pytest.mark.slow

WEAK = shlex.join([*PYTHON, str(PLAIN), "last"])
QUICK = ["--magazine", 3, "--turn-limit", 60, "--seed", 1, "--elo1", 100]


def sprt(*words, status=0, cwd=None):
    done = command("grabuge-arena", "sprt", *words, "--json", status=status, cwd=cwd)
    return json.loads(done.stdout)


@pytest.mark.parametrize("players", [2, 4, 8])
def test_only_a_stronger_bot_exits_0(players):
    result = sprt("greedy", WEAK, "--players", players, *QUICK)
    assert list(result)[:6] == ["verdict", "llr", "deals", "elo", "elo_low", "elo_high"]
    assert result["verdict"] == "H1"
    assert result["llr"] >= 2.944
    assert 0 < result["elo_low"] <= result["elo"] <= result["elo_high"]


def test_a_weaker_bot_exits_1():
    result = sprt(WEAK, "greedy", *QUICK, status=1)
    assert (result["verdict"], result["elo"] < 0) == ("H0", True)


def test_a_bot_is_no_stronger_than_itself():
    result = sprt("greedy", "greedy", *QUICK, status=1)
    assert (result["verdict"], result["elo"]) == ("H0", 0)


def test_a_benched_bot_is_named_as_the_reason_for_no_verdict():
    script = "while read w x; do case $w in grabuge) echo grabugeok;; isready) echo readyok;;"
    quitter = shlex.join(["sh", "-c", script + " go) exit;; esac; done"])
    test = ["greedy", quitter, "--players", 2, "--magazine", 3, "--concurrency", 1]
    said = command("grabuge-arena", "sprt", *test, status=3).stdout
    assert "stopped early" in said
    assert "--max-deals" not in said


def test_it_resumes_to_the_answer_of_an_unbroken_test_at_any_concurrency(tmp_path):
    test = ["greedy", WEAK, "--partner", "book", *QUICK]
    whole = sprt(*test, "--concurrency", 3)
    short = sprt(*test, "--out", tmp_path, "--max-deals", 4, status=3)
    assert (short["verdict"], short["deals"]) == (None, 4)
    rest = {"played": whole["played"] - 8}
    assert sprt(*test, "--out", tmp_path, "--concurrency", 1) == whole | rest
    assert sprt(*test, "--out", tmp_path, "--max-deals", 4, status=3) == short | {"played": 0}


def test_a_league_gives_its_settings_and_entries_and_keeps_its_results(league):
    league.write([league.bot("a"), league.bot("b")], players=6, time="3+0", rules={"magazine": 3})
    test = ["a", "b", "--league", "league.yaml", "--max-deals", 1, "--discard", "one"]
    sprt(*test, "--out", "test", cwd=league.path, status=3)
    record, _ = league.records("test")
    assert "rules players 6 magazine 3 discard one" in record
    assert "clock time 3000 inc 0" in record
    league.arena("run")
    refused = command(
        "grabuge-arena", "sprt", *test, "--out", "league.results", cwd=league.path, status=2
    )
    assert "holds the results of `grabuge-arena run`" in refused.stderr


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["book", "greedy", "--elo0", 30], "must be less than elo1"),
        (["book", "greedy", "--players", 2, "--partner", "book"], "four or more"),
        (["book", "gredy"], 'Did you mean "greedy"?'),
        (["book", "-"], "single game"),
        (["book", "false"], "can't start"),
    ],
)
def test_bad_input_exits_2(words, cause):
    assert cause in command("grabuge-arena", "sprt", *words, status=2).stderr


PLANNERS = ["planner", "planner", "--old-option", "Threat=0", "--players", 2, "--magazine", 5]
AS_THEY_FELL = "deals", "wins", "draws", "losses", "deal_counts"


def test_luck_is_taken_out_by_default_and_raw_counts_the_same_games_as_they_fell(tmp_path):
    test = [*PLANNERS, "--seed", 1, "--elo1", 1, "--out", tmp_path, "--max-deals"]
    adjusted = sprt(*test, 70, status=3)
    raw = sprt(*test, 70, "--raw", status=3)
    assert (raw["played"], raw["luck_factor"]) == (0, 1)
    assert [adjusted[key] for key in AS_THEY_FELL] == [raw[key] for key in AS_THEY_FELL]
    assert adjusted["luck_factor"] > 1.3
    assert raw["elo_high"] - raw["elo_low"] > 1.1 * (adjusted["elo_high"] - adjusted["elo_low"])
    assert sprt(*test, 80, "--raw", status=3)["played"] == 20
    assert sprt(*test, 80, status=3) == sprt(*test, 80, "--fresh", status=3) | {"played": 0}


def test_a_test_that_began_without_luck_goes_on_so_and_says_it(tmp_path):
    test = [*PLANNERS, "--seed", 1, "--elo1", 1, "--max-deals"]
    sprt(*test, 5, "--out", tmp_path, "--raw", status=3)
    done = command("grabuge-arena", "sprt", *test, 30, "--out", tmp_path, "--json", status=3)
    assert json.loads(done.stdout) == sprt(*test, 30, "--raw", status=3) | {"played": 50}
    assert "without measuring luck" in done.stderr
    assert "--fresh" in done.stderr
