"""What a report holds, what it keeps back, and how large it can get."""

import random
import shutil
import sqlite3
from contextlib import closing

import pytest

from grabuge_arena import Results
from grabuge_arena.web import report as reporting
from grabuge_protocol import Game, Rules
from grabuge_protocol.record.reader import read_record
from grabuge_protocol.record.writer import format_record
from grabuge_protocol.wire.replies import Replies, Reply
from tests.arena.web.stores import RECORDS, inside, make_store, report_of, whole_text
from tests.programs import command

FIVE_MB = 5_000_000


def replays(report):
    """The ids of the games that are listed. Each has its replay."""
    files = inside(report)
    ids = {row[0] for row in files["list"][0]}
    assert {f"games/{x[:-1].replace('-', '/')}.js" for x in ids} == {x for x in files if "/" in x}
    return ids


def endless_game(turns):
    """Two seats that only ever discard."""
    record = read_record((RECORDS / "two-players.txt").read_bytes())
    rules = Rules(players=2, turn_limit=turns)
    game, replies = Game(rules, record.seed), []
    while not game.result:
        turn, seat, moves = game.turn, game.seat, []
        while not moves or not game.apply(moves[-1]):
            hand = game.hands[seat]
            moves.append(f"d{hand[0]}a" if hand else "end")
        replies.append(Reply(turn, seat, 1000, tuple(moves)))
    record = record._replace(rules=rules, replies=Replies(replies), result=game.result)
    return format_record(record).encode()


def test_no_seed_secret_or_path_is_in_the_file(played):
    text, results = whole_text(played.report), Results.open(played.path)
    records = [results.record(game["id"]) for game in played.games]
    seeds = {results.league.seed, *(match.seed for match in results.matches)}
    assert all("a private remark" in forfeit.evidence.log for forfeit in results.forfeits())
    seeds |= {record.seed for record in records}
    seeds |= {seat.seed for record in records for seat in record.seats}
    secrets = [form for seed in seeds for form in (str(seed), f"{seed:x}")]
    secrets += ["a private remark", "a-private-token", played.path.parent.name, "my nets", "moody"]
    assert [secret for secret in secrets if secret in text] == []
    assert replays(played.report) == {game["id"] for game in played.games}


def test_the_bots_words_and_options_are_in_it_only_when_they_are_asked_for(played, tmp_path):
    shutil.copytree(played.path.parent, tmp_path, dirs_exist_ok=True)
    league, report = tmp_path / "cup.yaml", tmp_path / "cup.results" / "report.html"

    def held(*flags):
        command("grabuge-arena", "report", league, *flags)
        return [
            x in whole_text(report)
            for x in ("…/best.npz", ">calm<", "I hold", "bestmove", "no seat 7")
        ]

    assert held("--info") == [True] * 5
    assert held() == [False] * 5
    assert report.read_text("utf-8").count("<code>--info</code> puts") == 2
    league.write_text(league.read_text().replace("{", '{"report_info": true, ', 1))
    assert held() == [True] * 5


def test_a_deal_is_drawn_for_the_first_report_alone(played, tmp_path, monkeypatch):
    shutil.copytree(played.path.parent, tmp_path, dirs_exist_ok=True)
    monkeypatch.delattr(reporting, "draw_replays")
    assert report_of(tmp_path / "cup.yaml", info=True).read_bytes() == played.report.read_bytes()


@pytest.mark.parametrize("forfeited", [False, True])
def test_a_game_is_left_out_until_its_twin_is_stored(played, tmp_path, forfeited):
    shutil.copytree(played.path.parent, tmp_path, dirs_exist_ok=True)
    game = next(x for x in played.games if (x["offender"] is not None) == forfeited)
    key, number = game["deal"].split("-")
    with closing(sqlite3.connect(tmp_path / "cup.results" / "results.sqlite")) as store, store:
        twin = (key, int(number), "ba".index(game["id"][-1]))
        store.execute("DELETE FROM games WHERE match = ? AND number = ? AND leg = ?", twin)
    report = report_of(tmp_path / "cup.yaml")
    assert game["deal"] not in whole_text(report)
    assert len(replays(report)) == len(played.games) - 2


@pytest.mark.slow
def test_100_000_games_of_500_bots_with_the_longest_names_fit_in_5_mb(tmp_path):
    names = [f"{number:03}".ljust(100, '"') for number in range(500)]
    record = (RECORDS / "eight-players.txt").read_bytes()
    options = {"Key": '"' * 200}
    path = make_store(tmp_path, names, 101, record, forfeit_every=500, options=options)
    report = report_of(path)
    assert "100,798 games" in report.read_text("utf-8")
    assert report.stat().st_size < FIVE_MB
    assert len({seat for row in inside(report)["list"][0] for seat in row[1]}) == 500


@pytest.mark.slow
def test_1000_games_at_eight_seats_are_all_replayed_within_5_mb(tmp_path):
    record = (RECORDS / "eight-players.txt").read_bytes()
    report = report_of(make_store(tmp_path, list("abcde"), 50, record, reach=4))
    assert len(replays(report)) == 1000
    assert report.stat().st_size < FIVE_MB


def test_a_larger_league_shows_every_match_and_every_bots_forfeits(tmp_path, monkeypatch):
    monkeypatch.setattr(reporting, "MOST_DEALS", 25)
    monkeypatch.setattr(reporting, "_MOST_FORFEITS", 5)
    record = (RECORDS / "two-players.txt").read_bytes()
    report = report_of(make_store(tmp_path, list("abcde"), 200, record, reach=4, forfeit_every=90))
    rows = inside(report)["list"][0]
    assert {row[1][row[5]] for row in rows if row[5] is not None} == set("abcde")
    assert len({game.split("-")[0] for game in replays(report)}) == 10
    assert "leaves out 3,950 older games" in report.read_text("utf-8")


def test_games_full_of_info_keep_to_the_bound_on_bytes(tmp_path, monkeypatch):
    monkeypatch.setattr(reporting, "MOST_BYTES", 300_000)
    record = read_record((RECORDS / "two-players.txt").read_bytes())
    noise = random.Random(1)
    replies = Replies(x._replace(info=(noise.randbytes(400).hex(),)) for x in record.replies)
    text = format_record(record._replace(replies=replies)).encode()
    report = report_of(make_store(tmp_path, list("abc"), 50, text), info=True)
    assert 0 < len(replays(report)) < 200
    assert report.stat().st_size < 500_000


def test_long_games_keep_to_the_bound_on_turns(tmp_path, monkeypatch):
    monkeypatch.setattr(reporting, "MOST_TURNS", 5000)
    assert len(replays(report_of(make_store(tmp_path, list("ab"), 20, endless_game(1000))))) == 4
