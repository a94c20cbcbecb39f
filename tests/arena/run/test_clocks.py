"""A clock for each bot, and a fixed time for each turn."""

import json
import shlex

import pytest

from grabuge_arena import League, Results
from grabuge_protocol import GrabugeError, read_record
from grabuge_protocol.record.replay import wire_lines
from grabuge_protocol.wire.clock import TimeControl, TurnTime
from grabuge_protocol.wire.messages import pairs
from tests.league_folder import ARENA, fake


def test_each_bot_is_sent_its_own_clock_and_its_record_gives_back_the_same_lines(league, tmp_path):
    (notes := tmp_path / "notes").mkdir()
    timed = league.bot("timed", time="50/turn", env={"NOTES": str(notes)})
    league.write([timed, league.bot("usual")], deals=1)
    league.run()
    results, replayed = Results.open(league.file), []
    for game in results.games():
        record, seat = results.record(game.id), game.seats.index("timed")
        assert (record.clocks[seat], record.clocks[1 - seat]) == ((50_000,), (200_000, 0))
        replayed += b"".join(wire_lines(record, seat)).decode().splitlines()
        firsts = {x.turn: x.time for x in reversed(list(record.replies)) if x.seat == seat}
        assert set(firsts.values()) == {50_000} and firsts.keys() == record.spent.keys()
    sent = [line for file in notes.iterdir() for line in file.read_text().splitlines()]
    asked = sorted(line for line in sent if line.startswith("go "))
    assert asked == sorted(line for line in replayed if line.startswith("go "))
    assert {(pairs(go)["inc"], pairs(go)["turntime"]) for go in asked} == {("0", "50000")}


def test_a_clock_is_part_of_a_version_and_is_shown_only_where_clocks_differ(league):
    league.write({"a": fake(), "b": fake()}, deals=1)
    assert "time" not in json.loads(league.run().stdout)["standings"][0]
    assert all(text.startswith("grabuge-record 1\n") for text in league.records())
    league.write({"a": {"command": fake(), "time": "90+1"}, "b": fake()}, deals=1)
    rows = json.loads(league.run().stdout)["standings"]
    found = {row["name"]: (row["version"], row["time"]) for row in rows}
    assert found == {"a": (2, "90+1"), "b": (1, "200+0")}
    assert "a (v2, 90+1)" in league.arena("standings").stdout


def test_a_turn_cannot_use_what_earlier_turns_left(league):
    # Twenty requests take several turns, which would have saved more than it sleeps.
    late = fake("go#20:sleep=0.8")
    game, _ = league.game(late, "--time", "0.5/turn", "--magazine", "20")
    assert (game["reason"], game["offender"]) == ("timeout", 0) and game["turns"] > 4


def test_sprt_gives_the_old_bot_its_own_clock(league):
    bots, flags = [shlex.join(fake())] * 2, ["--max-deals", 1, "--players", 2, "--magazine", 2]
    clocks = ["--time", "60+1", "--old-time", "30/turn"]
    league.finish(league.start(ARENA, "sprt", *bots, *flags, *clocks, "--out", "test"))
    for record in map(read_record, league.records("test") or [""]):
        found = {seat.name: clock for seat, clock in zip(record.seats, record.clocks, strict=True)}
        assert found == {"scripted": TimeControl(60_000, 1000), "scripted-2": TurnTime(30_000)}


def test_a_bots_own_file_cannot_choose_its_clock(league):
    (folder := league.path / "mine").mkdir()
    (folder / "bot.yaml").write_text("builtin: greedy\ntime: 1000+10\n")
    league.write([{"cwd": "mine"}, "random"])
    with pytest.raises(GrabugeError, match=r"bot.yaml:2: .*only the league file"):
        League.load(league.file)
