import csv
import io
from dataclasses import replace

import pytest
from markdown_it import MarkdownIt
from rich.cells import cell_len
from rich.console import Console

from grabuge_arena.ratings.bot_state import Absent, BotState
from grabuge_arena.ratings.standings import compute_standings
from grabuge_cli.draw.csv import csv_cell
from grabuge_cli.draw.standings import print_standings, standings_csv, standings_markdown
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


def printed(standings, width=80):
    console = Console(file=io.StringIO(), width=width, color_system=None)
    print_standings(standings, console)
    return console.file.getvalue()


def level(names):
    return compute_standings(names, simulated(dict.fromkeys(names, 0), same(names), 2))


def test_a_small_league_is_shown_whole():
    games = match(["book"], ["greedy"], WW=30, WL=15, LL=5)
    standings = compute_standings(["book", "greedy"], games)
    book = standings.rows[0]
    lines = [" ".join(line.split()) for line in printed(standings, 90).splitlines()]
    assert lines[:3] == [
        "Standings after 100 games",
        "# bot skill score ranks >next games W-D-L rating mu sigma",
        f"1 book {book.skill:.2f} ±{book.skill_high - book.skill:.2f} 75.0% 1 >99% 100 75-0-25 "
        f"{book.rating:.2f} {book.mu:.2f} {book.sigma:.2f}",
    ]
    grid = lines.index("# bot 1 2")
    assert lines[grid + 1 : grid + 3] == ["1 book - 75", "2 greedy 25 -"]


def test_people_read_the_order_of_rank_and_the_csv_keeps_that_of_rating():
    standings = compute_standings("ab", match("a", "b", WW=60) + match("a", "b", LL=20))
    assert printed(standings).splitlines()[2].split()[:2] == ["1", "a"]
    assert standings_markdown(standings).splitlines()[2].startswith("| 1 | a |")
    assert standings_csv(standings).splitlines()[1].startswith("b,")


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
    rows = tuple(replace(row, faults=98_765, **big) for row in standings.ranked)
    text = printed(replace(standings, ranked=rows, notes=()), 100)
    assert max(map(cell_len, text.splitlines())) <= 100
    for number in "12345678-54321-7600001", "98765":
        assert text.count(number) == 2
    assert text.split("skill: ")[0].count("猫") == 30


@pytest.mark.parametrize("width", [10, 30, 50])
def test_a_narrow_terminal_keeps_the_scores(width):
    standings = level(["a", "b"])
    assert all(f"{row.score:.1%}" in printed(standings, width) for row in standings.rows)


def test_an_ascii_terminal_gets_only_ascii():
    output = io.BytesIO()
    console = Console(file=io.TextIOWrapper(output, "ascii"), width=80)
    print_standings(level(["a", "b"]), console)
    assert b" +-" in output.getvalue()


def test_head_to_head_is_shown_only_where_it_fits():
    standings = level([f"bot{number}" for number in range(25)])
    assert "Head to head" not in printed(standings, 80)
    assert "Head to head" in printed(standings, 160)


def test_the_best_partnerships_are_listed_by_record_with_any_that_stands_out():
    skills = dict(zip("abcdef", [0, 0, 0, 0, 1, 3], strict=True))
    standings = compute_standings(skills, simulated(skills, mixed(skills), 50, {("a", "b"): -3}))
    text = printed(standings).partition("Partnerships, by score: the best 6 of 15, and")[2]
    lines = [line.split() for line in text.splitlines() if " + " in line]
    assert lines[0][:4] == ["e", "+", "f", "-".join(map(str, standings.side_records["e", "f"]))]
    assert (lines[-1][:3], lines[-1][5][:2]) == (["a", "+", "b"], "*-")
    assert len(lines) < 15
    assert "The best partner in these games is f:" in text
    assert "effect: how much better" in text


def test_an_empty_league_can_be_shown_in_every_form():
    standings = compute_standings(["a"], [])
    assert "No games have been played yet." in printed(standings)
    assert "No games have been played yet." in standings_markdown(standings)
    assert standings_csv(standings).endswith(",0,0,0,0,0,,,,,1,ok,,,,,False,\n")


@pytest.mark.parametrize("name", HOSTILE)
def test_a_name_stays_text_in_the_terminal_and_in_markdown(name):
    standings = compute_standings([name, "z"], match([name], ["z"], WW=1))
    assert printed(standings, 200).count(name) == 5  # two tables and three notes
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
