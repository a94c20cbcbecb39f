"""Grading against an anchor."""

import csv
import io
import math

import pytest

from grabuge_arena import League, Results
from grabuge_arena.results.rows import ANCHOR_KEYS, Absent, BotState
from grabuge_arena.results.standings import compute_standings
from grabuge_cli.draw.standings import show_standings
from grabuge_protocol import GrabugeError
from tests.arena.ratings.leagues import match, mixed, same, simulated
from tests.league_folder import fake


def by_name(standings):
    return {row["name"]: row for row in standings.to_dict()["standings"]}


def test_elo_is_that_of_the_score_against_the_anchor():
    games = match("aa", "bb", WW=560, WL=380, LL=60)  # 75%
    a, b = by_name(compute_standings("ab", games, anchor="b")).values()
    assert a["elo"] == pytest.approx(400 * math.log10(3), abs=1)
    lead = compute_standings("ab", games).lead
    assert (a["elo_low"], a["elo_high"]) == pytest.approx((lead.elo_low, lead.elo_high), abs=1.5)
    assert a["chance_above_anchor"] > 0.999
    assert [b[key] for key in ("skill", "skill_low", "skill_high")] == [25, 25, 25]
    assert [b[key] for key in ANCHOR_KEYS] == [0, 0, 0, None]


@pytest.mark.parametrize("schedule", [same, mixed])
def test_an_anchor_moves_the_scale_and_nothing_else(schedule):
    skills = {"a": 3, "b": 1, "c": 0.5, "d": -1, "e": -3}
    games = list(simulated(skills, schedule(skills), 20))
    plain, anchored = (by_name(compute_standings(skills, games, anchor=x)) for x in (None, "c"))
    assert list(anchored["a"]) == [*plain["a"], *ANCHOR_KEYS]
    for name in "abde":
        row = anchored[name]
        assert row["skill"] - 25 == pytest.approx(plain[name]["skill"] - plain["c"]["skill"])
        assert (row["rank"], row["rating"]) == (plain[name]["rank"], plain[name]["rating"])
        assert (row["elo"] > 0) == (row["chance_above_anchor"] > 0.5) == (row["skill"] > 25)
        assert (row["elo_low"] > 0) == (row["chance_above_anchor"] > 0.975)


@pytest.mark.parametrize(
    ("anchor", "graded", "warning"),
    [
        ("a", "ab", "no Elo for c and d"),
        ("e", "", "The anchor, e, has no games"),
        ("gone", "", "The anchor, gone, has no games"),
    ],
)
@pytest.mark.parametrize("form", ["csv", "json", "table", "markdown"])
def test_a_grade_that_the_games_cant_give_is_empty(anchor, graded, warning, form, capsys):
    games = match("aa", "bb", WW=5, WL=5) + match("cc", "dd", WW=9, WL=1)
    standings = compute_standings("abcde", games, anchor=anchor)
    for name, row in by_name(standings).items():
        assert name in graded or [row[key] for key in ANCHOR_KEYS] == [None] * 4
        assert (row["elo"] is not None) == (name in graded)
    show_standings(standings, form)
    out, err = capsys.readouterr()
    assert warning in (err if form in ("csv", "json") else out)


def test_a_benched_anchor_is_warned_of():
    games, states = match("aa", "bb", WW=5), {"b": BotState(1, "benched")}
    assert "too high" in compute_standings("ab", games, states, anchor="b").warnings[0]
    assert "too high" not in str(compute_standings("ab", games, states, anchor="a").warnings)


@pytest.mark.parametrize(("anchor", "names"), [(None, "abc"), ("b", [*"abc", "'=d"])])
def test_only_with_an_anchor_does_the_csv_have_everyone_once(anchor, names, capsys):
    absent = [Absent(name, "cause", "summary") for name in ("c", "=d")]
    games = match("aa", "bb", WW=5, WL=5)
    show_standings(compute_standings("abc", games, absent=absent, anchor=anchor), "csv")
    rows = list(csv.DictReader(io.StringIO(capsys.readouterr().out)))
    assert sorted(row["name"] for row in rows) == sorted(names)


def test_a_misspelt_anchor_is_refused():
    with pytest.raises(GrabugeError, match=r'anchor: no bot is called "bok" \(did you mean "book"'):
        League.from_dict({"bots": ["book", "greedy"], "anchor": "bok"})


def test_a_league_its_folder_and_its_report_grade_alike(league):
    bots = {"<b>{x}": {"builtin": "greedy"}, "ann": fake(), "bob": fake("start:exit=1")}
    league.write(bots, anchor="<B>{x}", gauntlet="<b>{x}", broken="skip")
    assert "stronger than <b>{x}" in league.arena("run", "--full", status=1).stdout
    page = (league.results / "report.html").read_text(encoding="utf-8")
    assert "lead over &lt;b&gt;{x}" in page
    graded = Results.open(league.results).standings().to_dict()
    assert graded == Results.open(league.file).standings().to_dict()
    assert graded["anchor"] == "<b>{x}"
    sheet = league.arena("standings", "--format", "csv", "--anchor", "ann").stdout
    rows = {row["name"]: row for row in csv.DictReader(io.StringIO(sheet))}
    assert float(rows["<b>{x}"]["elo"]) == pytest.approx(
        -next(row["elo"] for row in graded["standings"] if row["name"] == "ann")
    )
    assert [rows["bob"][x] for x in ("status", "games", "rank", "elo")] == ["absent", "0", "", ""]
    with pytest.raises(GrabugeError, match="--anchor: no bot is called"):
        Results.open(league.file).standings("nobody")
