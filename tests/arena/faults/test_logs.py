"""What is kept of a bot's standard error, its forfeits and its use of the processor."""

import csv
import io
import os
import re

from tests.league_folder import fake

MIB = 1 << 20


def test_a_flooded_log_is_capped_and_keeps_its_tail(league):
    loud = fake("newgame:spam=200000", "go:log=bestmove {id} p7", "quit:spam=200000")
    league.write({"loud": [*loud, "quit:log=last words"], "plain": fake()}, deals=12)
    league.run()
    log = league.log("loud")
    assert [game["offender"] for game in league.export()] == [None] * 24
    assert MIB // 4 < len(log) <= MIB
    assert log.endswith("last words\n")


def test_a_forfeit_stores_its_cause_the_wire_and_the_end_of_the_log(league):
    cheat = fake("start:log=first words", "go:log=" + r"thinking\n" * 50 + "trying p7")
    cheat += ["go:out=info risky", "go:out=bestmove {id} p7", "go:skip"]
    league.write({"cheat": cheat, "plain": fake()}, deals=1, rules={"magazine": 9})
    league.run()
    assert league.log("cheat").count("first words") == 2
    (league.results / "logs" / "cheat.log").unlink()
    told = league.arena("standings", "--forfeits").stdout
    assert told.count('(cheat) forfeits (illegal): "p7" is not legal') == 2
    for line in ("> legal ", "> go id 1 ", "< info risky", "< bestmove 1 p7", "trying p7"):
        assert f"\n    {line}" in told
    assert "first words" not in told


def test_the_log_of_a_game_that_is_interrupted_is_kept(league):
    league.write({"stuck": fake("go:log=in a loop", "go:stall=free"), "plain": fake()})
    process = league.start_run()
    league.await_file("hung")
    process.terminate()
    assert league.finish(process).returncode == 130
    assert league.log("stuck").endswith(" ---\nin a loop\n")


def test_a_log_marks_each_game_and_a_silent_bot_has_none(league):
    league.write({"noisy": fake("newgame:echo"), "silent": fake()})
    league.run()
    marks = re.findall(
        r"^--- game (\S+), seat (\d) ---\nnewgame players 2 seat \2 ", league.log("noisy"), re.M
    )
    games = [(game["id"], str(game["seats"].index("noisy"))) for game in league.export()]
    assert sorted(marks) == sorted(games) and len(games) == 4
    assert not (league.results / "logs" / "silent.log").exists()


def test_flooding_and_burning_out_of_turn_cost_nobody_a_game(league):
    flooder = fake("start:child=flood_log=noise")
    burner = fake("start:child=burn")
    league.write({"flooder": flooder, "burner": burner, "plain": fake()}, deals=1, time="3+0")
    league.run()
    assert [game["offender"] for game in league.export()] == [None] * 6
    assert len(league.log("flooder")) <= MIB


def test_each_bot_has_a_session_of_its_own_for_the_scheduler_to_be_fair_to(league):
    process = league.start_game(fake("go:stall=free"))
    league.await_file("hung")
    assert (
        len({os.getsid(bot.pid) for bot in league.processes("scripted.py")} - {os.getsid(0)}) == 2
    )
    process.terminate()


def test_processor_time_out_of_turn_shows_beside_the_clock(league):
    burner = fake("newgame:child=burn=0.2", "newgame:reap")
    league.write({"burner": burner, "plain": fake()}, deals=1)
    league.run()
    cpu = {
        name: league.query(f"SELECT cpu FROM time_use WHERE bot = '{name}'")
        for name in ("burner", "plain")
    }
    assert cpu["burner"] > cpu["plain"] + 0.3
    assert league.query("SELECT clock FROM time_use WHERE bot = 'burner'") > 0


def test_names_stay_text_in_the_terminal_and_in_csv(league):
    names = ["=1+1", "[red]<b>x</b>[/]"]
    league.write(dict.fromkeys(names, fake()), deals=1)
    assert all(name in league.arena("run").stdout for name in names)
    for command in ("standings", "export"):
        rows = csv.reader(io.StringIO(league.arena(command, "--format", "csv").stdout))
        cells = {cell for row in rows for cell in row}
        assert {"'=1+1", names[1]} <= cells
        assert "=1+1" not in cells
