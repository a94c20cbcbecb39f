"""Bots that don't start, start again, or fail so often that they are benched."""

import json
import sys
from collections import Counter

from tests.league_folder import fake

UNFLUSHED = [sys.executable, "-I", "-S", "-c", "import sys; print('grabugeok'); sys.stdin.read()"]


def broken_bots(league):
    (league.path / "plain.txt").write_text("no program")
    (league.path / "dos.sh").write_text("#!/bin/sh\r\n")
    (league.path / "dos.sh").chmod(0o755)
    return {
        "absent": ["./no-such-program", "--fast"],
        "text": ["./plain.txt"],
        "dos": ["./dos.sh"],
        "dies": fake("start:log=no module named torch", "start:exit=1"),
        "babbles": fake("start:flood=x"),
        "future": fake("start:out=grabugeok 7"),
    }


def test_one_run_names_every_bot_that_cannot_start_and_plays_nothing(league):
    broken = broken_bots(league)
    league.write({"a": fake("newgame:touch=played"), "b": fake(), **broken})
    told = league.run(status=2).stderr
    assert all(f'bot "{name}" can\'t start' in told for name in broken)
    for cause in (
        "command: ./no-such-program --fast",
        '"./no-such-program" was not found',
        "is not executable",
        "line endings",
        "exited with status 1",
        "no module named torch",
        "a line of over",
        'speaks version "7"',
        "broken: skip",
    ):
        assert cause in told
    assert "no module named torch" in league.log("dies")
    assert not (league.path / "played").exists()
    assert not league.database.exists()


def test_with_broken_skip_the_others_play_and_the_run_exits_1(league):
    broken = broken_bots(league)
    league.write({"a": fake(), "b": fake(), **broken}, broken="skip")
    outcome = league.run(status=1)
    assert json.loads(outcome.stdout)["games"] == 4
    assert all(f'Skipping "{name}"' in outcome.stderr for name in broken)


def test_a_silent_bot_is_told_to_flush_and_does_not_use_up_anothers_startup(league):
    # This one can't finish its banner until the referee is done with the silent one and reads.
    wordy = fake("start:banner=300000", "start:sleep=0.2")
    league.write({"unflushed": UNFLUSHED, "wordy": wordy}, startup=4)
    told = league.run(status=2).stderr
    assert 'no "grabugeok" within 4 s' in told
    assert "Unflushed output is the usual cause" in told
    assert told.count("can't start") == 1


def test_a_crash_costs_one_game_and_the_next_has_a_new_process(league):
    league.write({"frail": fake("go%3:exit=1"), "plain": fake()}, deals=8)
    outcome = league.run()
    games = league.export()
    crashes = [game for game in games if game["reason"] == "crash"]
    assert len(games) == 16
    assert 0 < len(crashes) < 12
    assert {game["seats"][game["offender"]] for game in crashes} == {"frail"}
    faults = {row["name"]: row["faults"] for row in json.loads(outcome.stdout)["standings"]}
    assert faults == {"frail": len(crashes), "plain": 0}
    assert f"frail: {len(crashes)} games (crash)" in outcome.stderr
    assert [game for game in crashes if game["id"] in outcome.stderr] == crashes[:1]
    listed = league.arena("standings", "--forfeits").stdout
    assert all(f"--game {game['id']} " in listed for game in crashes)


def test_dying_between_games_costs_nothing(league):
    bots = {"leaves": fake("gameover:exit"), "falls": fake("newgame#2:kill=9", "start:count=falls")}
    league.write(bots, deals=6)
    league.run()
    assert [game["offender"] for game in league.export()] == [None] * 12
    assert len((league.path / "falls").read_text().split()) > 12


def test_a_missing_readyok_costs_nothing(league):
    mute = fake("isready?once:touch=hung", "isready?once:remove=once", "isready?hung:skip")
    mute += ["start?hung:remove=hung"]
    (league.path / "once").touch()
    league.write({"mute": mute, "plain": fake()}, deals=1, startup=2)
    league.run()
    assert not (league.path / "once").exists()
    assert [game["offender"] for game in league.export()] == [None] * 2


def test_three_failed_starts_bench_a_bot_until_the_next_run(league):
    ailing = fake("isready?ill:count=starts", "isready?ill:log=no licence", "isready?ill:exit=1")
    (league.path / "ill").touch()
    league.write({"a": fake(), "ailing": ailing, "b": fake()}, deals=3)
    told = league.run(status=1).stderr
    assert '"ailing" is benched for this run: it failed to start 3 times in a row' in told
    assert "no licence" in told
    assert "12 games are left unplayed" in told
    assert len((league.path / "starts").read_text().split()) == 3
    assert [sorted(game["seats"]) for game in league.export()] == [["a", "b"]] * 6

    (league.path / "ill").unlink()
    assert json.loads(league.run().stdout)["games"] == 18


def test_twenty_forfeits_in_a_row_bench_a_bot_and_the_rest_go_on(league):
    bots = {"a": fake(), "b": fake(), "cheat": fake("isready:out=readyok\\nbestmove 1 p7")}
    league.write(bots, deals=25, concurrency=2, rules={"magazine": 8, "turn_limit": 2})
    told = league.run(status=1).stderr
    assert '"cheat" is benched for this run: it forfeited 20 games in a row in each of 2' in told
    assert '"p7" is not legal' in told
    played = Counter("cheat" in game["seats"] for game in league.export())
    assert played == {True: 40, False: 50}


def test_a_bot_finds_our_commands_when_they_are_not_on_path(league):
    league.write({"greedy by name": "grabuge-bot greedy", "plain": fake()}, deals=1)
    assert json.loads(league.run(before=["env", f"PATH={league.path}"]).stdout)["games"] == 2


def test_a_bot_inherits_no_descriptor_but_its_three(league):
    league.write({"nosy": fake("start:descriptors"), "plain": fake()}, deals=1)
    league.run()
    assert league.logged("nosy") == {"descriptors [0, 1, 2]"}
