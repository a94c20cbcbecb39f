"""What a report holds, what it keeps back, and how large it can get."""

import json
import re
import shutil
import sqlite3
from contextlib import closing

import pytest

from grabuge_arena import Results
from grabuge_arena.web.choice import MOST_MOVES
from grabuge_protocol import Game, Rules
from grabuge_protocol.record.reader import read_record
from grabuge_protocol.record.replies import Replies, Reply
from grabuge_protocol.record.writer import format_record
from tests.arena.web.stores import RECORDS, make_store, report_of

FIVE_MB = 5_000_000


def replays(report):
    found = re.findall(r'data-game="(.*?)">(.*?)</script>', report.read_text("utf-8"))
    return {game_id: json.loads(text) for game_id, text in found}


def listing(report):
    return json.loads(re.search(r'id="league">(.*?)</script>', report.read_text("utf-8"))[1])


def moves_in(report):
    return sum(len(reply[3]) for game in replays(report).values() for reply in game["replies"])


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
    text, results = played.report.read_text("utf-8"), Results.open(played.path)
    records = [results.record(game["id"]) for game in played.games]
    seeds = {results.league.seed, *(match.seed for match in results.matches)}
    assert all("a private remark" in forfeit.evidence.log for forfeit in results.forfeits())
    seeds |= {record.seed for record in records}
    seeds |= {seat.seed for record in records for seat in record.seats}
    secrets = [form for seed in seeds for form in (str(seed), f"{seed:x}")]
    secrets += ["a private remark", "a-private-token", played.path.parent.name, "my nets", "moody"]
    assert [secret for secret in secrets if secret in text] == []
    assert "Weights: …/best.npz" in text
    assert set(replays(played.report)) == {game["id"] for game in played.games}


@pytest.mark.parametrize("forfeited", [False, True])
def test_a_game_is_left_out_until_its_twin_is_stored(played, tmp_path, forfeited):
    shutil.copytree(played.path.parent, tmp_path, dirs_exist_ok=True)
    game = next(x for x in played.games if (x["offender"] is not None) == forfeited)
    key, number = game["deal"].split("-")
    with closing(sqlite3.connect(tmp_path / "cup.results" / "results.sqlite")) as store, store:
        twin = (key, int(number), "ba".index(game["id"][-1]))
        store.execute("DELETE FROM games WHERE match = ? AND number = ? AND leg = ?", twin)
    report = report_of(tmp_path / "cup.yaml")
    assert game["deal"] not in report.read_text("utf-8")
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
    assert 0 < moves_in(report) <= MOST_MOVES


def test_forfeits_are_replayed_as_examples_and_leave_the_room_to_ordinary_games(tmp_path):
    record = (RECORDS / "two-players.txt").read_bytes()
    report = report_of(make_store(tmp_path, list("abcde"), 300, record, reach=4, forfeit_every=9))
    games, embedded = listing(report)["games"], replays(report)
    forfeited = [offender is not None for _, _, _, _, offender, *_ in games]
    assert forfeited == [False] * 900 + [True] * 100
    offenders = [seats[seat] for name, seats, _, _, seat, *_ in games[900:] if name in embedded]
    assert set(offenders) == set(range(5))
    assert len(offenders) < len(embedded) / 5
    assert len({game[0].split("-")[0] for game in games[:900] if game[0] in embedded}) == 10


def test_games_full_of_info_fit_in_5_mb(tmp_path):
    record = read_record((RECORDS / "eight-players.txt").read_bytes())
    lines = ("<" * 1000,) * (1 + 100 // len(record.replies))
    replies = Replies(reply._replace(info=lines) for reply in record.replies)
    text = format_record(record._replace(replies=replies)).encode()
    report = report_of(make_store(tmp_path, list("abc"), 50, text))
    assert replays(report)
    assert report.stat().st_size < FIVE_MB


@pytest.mark.parametrize(("turns", "embedded"), [(1000, True), (20_000, False)])
def test_long_games_are_replayed_only_within_the_bound_on_moves(tmp_path, turns, embedded):
    report = report_of(make_store(tmp_path, list("ab"), 20, endless_game(turns)))
    assert len(listing(report)["games"]) == 40
    assert bool(replays(report)) == embedded
    assert moves_in(report) <= MOST_MOVES
