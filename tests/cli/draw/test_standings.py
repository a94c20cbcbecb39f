import csv
import io
import os
from contextlib import redirect_stdout
from dataclasses import replace
from unittest.mock import patch

import pytest
from markdown_it import MarkdownIt
from rich.cells import cell_len

from grabuge_arena.results.rows import Absent, BotState
from grabuge_arena.results.standings import compute_standings
from grabuge_cli.draw.csv import csv_cell
from grabuge_cli.draw.standings import show_standings
from tests.arena.ratings.leagues import match, mixed, same, simulated

HOSTILE = [
    "[bold]x[/]",
    "[/oops]",
    ":smile:",
    "=1+1",
    "a|b\\",
    "<img src=x>",
    "![a](b)",
    "**x** `y`",
    "# 1",
    "1. one",
    "- &amp;",
    'say "hi", ~~x~~',
]


def printed(standings, width=80, form="table", full=True):
    with patch.dict(os.environ, COLUMNS=str(width)), redirect_stdout(io.StringIO()) as output:
        show_standings(standings, form, full=full)
    return output.getvalue()


def standings_csv(standings):
    return printed(standings, form="csv")


def standings_markdown(standings):
    return printed(standings, form="markdown")


def level(names):
    return compute_standings(names, simulated(dict.fromkeys(names, 0), same(names), 2))


@pytest.mark.parametrize("anchor", [None, "greedy"])
def test_six_bots_take_a_short_table_of_80_columns(anchor):
    skills = dict.fromkeys(["random", "greedy", "book", "planner", "expert", "master"], 0)
    games = list(simulated(skills, mixed(skills), 14))
    games[0] = games[0]._replace(offender=1 - games[0].winner)
    lines = printed(compute_standings(skills, games, anchor=anchor), full=False).splitlines()
    strength = "Elo Elo range" if anchor else "skill"
    assert " ".join(lines[1].split()) == f"# bot {strength} score W-D-L likely ranks faults"
    assert [line.split(":")[0] for line in lines[9:]] == ["Best partnership", "Too close to call"]
    assert max(map(len, lines)) <= 80


def test_the_full_table_has_the_rest():
    games = match(["book"], ["greedy"], WW=30, WL=15, LL=5)
    standings = compute_standings(["book", "greedy"], games)
    book = standings.rows[0]
    lines = [" ".join(line.split()) for line in printed(standings).splitlines()]
    assert lines[:3] == [
        "Standings after 100 games",
        "# bot skill score W-D-L likely ranks",
        f"1 book {book.skill:.2f} +-{book.skill_high - book.skill:.2f} 75.0% 75-0-25 1",
    ]
    assert lines[5:7] == [
        "# bot >next rating mu sigma",
        f"1 book >99% {book.rating:.2f} {book.mu:.2f} {book.sigma:.2f}",
    ]
    grid = lines.index("no. bot 1 2")
    assert lines[grid + 1 : grid + 3] == ["1 book - 75", "2 greedy 25 -"]


def test_every_form_is_in_order_of_rank():
    standings = compute_standings("ab", match("a", "b", WW=60) + match("a", "b", LL=20))
    assert printed(standings).splitlines()[2].split()[:2] == ["1", "a"]
    assert standings_markdown(standings).splitlines()[2].startswith("| 1 | a |")
    assert standings_csv(standings).splitlines()[1].startswith("a,")


@pytest.mark.parametrize("draw", [lambda x: printed(x, 200), standings_markdown])
def test_statuses_versions_and_absent_bots_are_shown(draw):
    states = {"a": BotState(3, "stale"), "b": BotState(1, "benched")}
    absent = [Absent("c", "make failed\nits log", "it doesn't build")]
    text = draw(compute_standings("ab", match("a", "b", WW=3), states, absent))
    for part in "a (v3, stale)", "b (benched)", "v3: version 3", "a is stale", "- c: make failed\n":
        assert part in text
    assert "its log" not in text


def test_large_numbers_and_long_names_fit_100_columns_uncut():
    standings = level(["x" * 60, "猫" * 30])
    big = {"games": 20_000_000, "wins": 12_345_678, "draws": 54_321, "losses": 7_600_001}
    rows = tuple(replace(row, faults=98_765, **big) for row in standings.rows)
    text = printed(replace(standings, rows=rows, unsettled=(), remarks=()), 100)
    assert max(map(cell_len, text.splitlines())) <= 100
    for number in "12345678-54321-7600001", "98765":
        assert text.count(number) == 2
    assert text.split(">next")[0].count("猫") == 30


@pytest.mark.parametrize("width", [10, 30, 50])
def test_a_narrow_terminal_keeps_the_scores(width):
    standings = level(["a", "b"])
    assert all(f"{row.score:.1%}" in printed(standings, width) for row in standings.rows)


def test_an_ascii_terminal_gets_only_ascii():
    assert printed(level(["a", "b"])).isascii()


def test_head_to_head_is_shown_only_where_it_fits():
    standings = level([f"bot{number}" for number in range(25)])
    assert "Head to head" not in printed(standings, 80)
    assert "Head to head" in printed(standings, 160)


def test_every_partnership_is_listed_by_record_and_any_that_stands_out_is_marked():
    skills = dict(zip("abcdef", [0, 0, 0, 0, 1, 3], strict=True))
    standings = compute_standings(skills, simulated(skills, mixed(skills), 50, {("a", "b"): -3}))
    text = printed(standings).partition("Partnerships, by score")[2]
    lines = [line.split() for line in text.splitlines() if " + " in line]
    assert lines[0][:4] == ["e", "+", "f", "-".join(map(str, standings.side_records["e", "f"]))]
    assert next(x[5][:2] for x in lines if x[:3] == ["a", "+", "b"]) == "*-"
    assert len(lines) == 15
    assert "The best partner in these games is f:" in text
    assert "effect: how much better" in text


def test_an_empty_league_can_be_shown_in_every_form():
    standings = compute_standings(["a"], [])
    assert "No games have been played yet." in printed(standings)
    assert "No games have been played yet." in standings_markdown(standings)
    assert standings_csv(standings).endswith(",0,0,0,0,0,,,,,1,ok,,,,,\n")


@pytest.mark.parametrize("name", HOSTILE)
def test_a_name_stays_text_in_the_terminal_and_in_markdown(name):
    standings = compute_standings([name, "z"], match([name], ["z"], WW=1))
    assert printed(standings, 200).count(name) == 6  # three tables and three notes
    tokens = MarkdownIt("js-default", {"html": True}).parse(standings_markdown(standings))
    pieces = [piece for token in tokens for piece in token.children or ()]
    assert {piece.type for piece in pieces} == {"text"}
    texts = [piece.content for piece in pieces]
    assert name in texts
    assert texts[-len(standings.notes) :] == list(standings.notes)


def test_control_characters_are_spelt_out_in_every_form():
    standings = level(["a\x1b[2J\nb", "c"])
    for text in printed(standings), standings_csv(standings), standings_markdown(standings):
        assert "\x1b" not in text
        assert "x1b" in text


def test_csv_has_the_columns_and_numbers_of_the_json():
    standings = level(HOSTILE)
    lines = list(csv.DictReader(io.StringIO(standings_csv(standings))))
    for line, row in zip(lines, standings.to_dict()["standings"], strict=True):
        assert list(line) == list(row)
        assert line["name"].removeprefix("'") == row["name"]
        assert line["name"][0] not in "=-"
        assert float(line["rating"]) == row["rating"]


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", " =1"])
def test_a_formula_is_disarmed(text):
    assert csv_cell(text) == f"'{text}"


def test_numbers_and_plain_text_pass_unchanged():
    assert list(map(csv_cell, [-1.5, -2, None, "a=b"])) == ["-1.5", "-2", "", "a=b"]


@pytest.mark.parametrize("name", ["x;=1+1;", "x; -1;@A1", 'x;"=1+1', "a,b;+1", ";=1"])
def test_no_formula_appears_where_a_spreadsheet_splits_at_semicolons(name):
    text = io.StringIO()
    csv.writer(text).writerow(["first", csv_cell(name), "last"])
    (cells,) = csv.reader([text.getvalue()], delimiter=";")
    assert len(cells) > 1
    assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in cells)
    assert csv_cell(name).replace("'", "") == name
